CREATE TABLE sources (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    link TEXT NOT NULL,
    enabled INTEGER NOT NULL DEFAULT 1,
    official INTEGER NOT NULL DEFAULT 0,
    is_default INTEGER NOT NULL DEFAULT 0,
    -- The row stays, so that removing can be undone and a default source does not come back.
    removed INTEGER NOT NULL DEFAULT 0,
    synced_at INTEGER,
    failure TEXT,
    -- JSON: what the last sync found besides cards.
    account TEXT
) STRICT;

INSERT INTO sources (name, link, official) VALUES ('kitbag', 'builtin:', 1);
