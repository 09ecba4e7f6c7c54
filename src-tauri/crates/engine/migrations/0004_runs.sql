CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    assistant TEXT NOT NULL REFERENCES assistants (id) ON DELETE CASCADE,
    project TEXT,
    folder TEXT, -- where a chat without a project works
    title TEXT, -- NULL until the first message
    updated_at INTEGER NOT NULL,
    removed_at INTEGER
) STRICT;

CREATE TABLE turns (
    chat TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    shown TEXT NOT NULL, -- JSON
    memory TEXT NOT NULL, -- JSON: what the provider needs to go on
    PRIMARY KEY (chat, number)
) STRICT;

CREATE TABLE deep_reviews (
    digest TEXT PRIMARY KEY, -- of the provider, the model and the prompt
    claims TEXT NOT NULL -- JSON
) STRICT;

-- Contradictions that no rule found. One is shown while both of its quotes are in the files.
CREATE TABLE findings (
    assistant TEXT NOT NULL REFERENCES assistants (id) ON DELETE CASCADE,
    claim TEXT NOT NULL, -- JSON
    PRIMARY KEY (assistant, claim)
) STRICT;
