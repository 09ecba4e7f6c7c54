-- The text from which a draft was edited, for a three-way merge after the file changes.
CREATE TABLE draft_bases (
    version TEXT PRIMARY KEY, -- as in drafts.version
    text TEXT NOT NULL
) STRICT;
