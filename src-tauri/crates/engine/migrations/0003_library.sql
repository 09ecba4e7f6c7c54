CREATE TABLE origins (
    name TEXT PRIMARY KEY,
    place TEXT NOT NULL, -- link and folder together
    origin TEXT NOT NULL -- JSON
) STRICT, WITHOUT ROWID;

CREATE INDEX origin_places ON origins (place);

CREATE INDEX attached_skills ON attachments (skill);

-- Text typed in the editor and not yet saved.
CREATE TABLE drafts (
    skill TEXT NOT NULL,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    version TEXT, -- of the file when the typing began; NULL for a new file
    PRIMARY KEY (skill, path)
) STRICT;
