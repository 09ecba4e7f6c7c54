-- The latest file that an assistant was imported from.
CREATE TABLE imports (
    assistant TEXT PRIMARY KEY REFERENCES assistants (id) ON DELETE CASCADE,
    file TEXT NOT NULL, -- its digest
    outline TEXT NOT NULL -- the digest of the assistant as the import left it
) STRICT;

CREATE TABLE exports (
    file TEXT PRIMARY KEY, -- its digest
    assistant TEXT -- NULL for a zip or an index
) STRICT;

-- Each version of a skill that came in a file, or left in one.
CREATE TABLE shared_skills (
    skill TEXT NOT NULL,
    name_in_file TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (name_in_file, skill, hash)
) STRICT;
