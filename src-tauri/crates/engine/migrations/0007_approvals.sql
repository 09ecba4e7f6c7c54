-- Capabilities that the user approved, in addition to those of the version that was installed.
CREATE TABLE approvals (
    skill TEXT NOT NULL,
    capability TEXT NOT NULL, -- digest
    PRIMARY KEY (skill, capability)
) STRICT, WITHOUT ROWID;
