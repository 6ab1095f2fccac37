-- Relations that `gutbrain link` proposes and no paper states. Nothing here refers to papers or
-- concepts by foreign key: a build replaces their rows freely, and must not cost a ranking.
-- `hypotheses.py` checks each row against the papers as it reads.

CREATE TABLE hypotheses (
    place INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,      -- A concept's id, as is object.
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    score REAL NOT NULL,
    method TEXT NOT NULL,
    model TEXT NOT NULL,        -- The fingerprint of what scored it.
    UNIQUE (subject, object, method)
);
CREATE INDEX hypotheses_by_object ON hypotheses (object);

CREATE TABLE hypothesis_paths (
    hypothesis INTEGER NOT NULL REFERENCES hypotheses (place) ON DELETE CASCADE,
    rank INTEGER NOT NULL,      -- The best path has 0.
    head_pmid TEXT NOT NULL,    -- Mentions the subject, and not the object.
    tail_pmid TEXT NOT NULL,    -- The other way round.
    bridges TEXT NOT NULL,      -- This and the rest are JSON lists. Names of shared concepts.
    bridge_ids TEXT NOT NULL,
    head_sentences TEXT NOT NULL,
    tail_sentences TEXT NOT NULL,
    PRIMARY KEY (hypothesis, rank)
) WITHOUT ROWID;
