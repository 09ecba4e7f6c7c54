CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE assistants (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    persona TEXT NOT NULL,
    settings TEXT NOT NULL, -- JSON
    removed_at INTEGER
) STRICT;

CREATE UNIQUE INDEX assistant_names ON assistants (name COLLATE NOCASE) WHERE removed_at IS NULL;

CREATE TABLE attachments (
    assistant TEXT NOT NULL REFERENCES assistants (id) ON DELETE CASCADE,
    skill TEXT NOT NULL,
    priority INTEGER NOT NULL,
    enabled INTEGER NOT NULL,
    on_demand INTEGER NOT NULL,
    PRIMARY KEY (assistant, skill)
) STRICT;

CREATE TABLE decisions (
    assistant TEXT NOT NULL REFERENCES assistants (id) ON DELETE CASCADE,
    conflict TEXT NOT NULL,
    follow TEXT, -- NULL: not a problem
    PRIMARY KEY (assistant, conflict)
) STRICT;
