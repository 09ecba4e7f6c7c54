CREATE TABLE projects (
    path TEXT PRIMARY KEY,
    trusted TEXT, -- the digest of the review that the user approved
    keep_both INTEGER NOT NULL DEFAULT 0,
    technologies TEXT -- JSON; NULL: as detected
) STRICT;

CREATE TABLE applied (
    project TEXT PRIMARY KEY, -- empty for the user's own folders
    ledger TEXT NOT NULL -- JSON
) STRICT;
