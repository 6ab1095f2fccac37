-- The tables of a store. Offsets count characters, inline tags included, and `end` is exclusive.
-- These are format version 1. Version 2 adds verdicts.sql, hypotheses.sql and summaries.sql.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE papers (
    place INTEGER PRIMARY KEY,  -- Its row in paper_text.
    pmid TEXT NOT NULL UNIQUE,  -- Another id, unless has_pmid.
    has_pmid INTEGER NOT NULL,
    doi TEXT COLLATE NOCASE,
    year INTEGER,
    review INTEGER NOT NULL,
    retracted INTEGER NOT NULL,
    source TEXT NOT NULL,       -- Where its annotations came from, in words.
    model TEXT,                 -- The fingerprint of the model that made them, if known.
    rules TEXT NOT NULL,        -- The fingerprint of all that turned them into the rows below.
    journal TEXT NOT NULL,
    title TEXT NOT NULL,
    abstract TEXT NOT NULL
);
CREATE INDEX papers_by_doi ON papers (doi) WHERE doi IS NOT NULL;
CREATE VIRTUAL TABLE paper_text USING fts5 (title, abstract, tokenize = 'porter unicode61');

-- The whole record and its annotations, as JSON. Everything else can be derived from these.
CREATE TABLE annotations (
    pmid TEXT PRIMARY KEY REFERENCES papers (pmid) ON DELETE CASCADE,
    metadata TEXT NOT NULL,
    mentions TEXT NOT NULL,     -- [location, start, end, label, score]
    relations TEXT NOT NULL     -- [subject's place in mentions, predicate, object's place, score]
);

CREATE TABLE concepts (
    id TEXT PRIMARY KEY,        -- The URI, if it has one.
    uri TEXT,
    name TEXT NOT NULL,
    label TEXT NOT NULL,
    rank TEXT,
    papers INTEGER NOT NULL DEFAULT 0  -- That mention it.
) WITHOUT ROWID;

-- Concepts whose name, synonyms and count must be worked out again before a build ends.
CREATE TABLE unsettled (concept TEXT PRIMARY KEY) WITHOUT ROWID;

-- What a concept can be looked up by: its name, its synonyms, and how the papers write it.
CREATE TABLE names (
    key TEXT NOT NULL,          -- In lower case, without punctuation.
    concept TEXT NOT NULL REFERENCES concepts (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (key, concept)
) WITHOUT ROWID;
CREATE INDEX names_by_concept ON names (concept);

-- A taxon's ancestors, which are all in concepts. Its parent is at distance 1.
CREATE TABLE lineage (
    concept TEXT NOT NULL REFERENCES concepts (id) ON DELETE CASCADE,
    distance INTEGER NOT NULL,
    ancestor TEXT NOT NULL,
    PRIMARY KEY (concept, distance)
) WITHOUT ROWID;
CREATE INDEX lineage_by_ancestor ON lineage (ancestor);

CREATE TABLE mentions (
    pmid TEXT NOT NULL REFERENCES papers (pmid) ON DELETE CASCADE,
    location TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    text TEXT NOT NULL,
    label TEXT NOT NULL,
    score REAL NOT NULL,
    concept TEXT NOT NULL,
    name TEXT NOT NULL,         -- What the linker called the concept here.
    link_score REAL NOT NULL,
    link_reason TEXT NOT NULL,
    PRIMARY KEY (pmid, location, start, end)
) WITHOUT ROWID;
CREATE INDEX mentions_by_concept ON mentions (concept);

CREATE TABLE claims (
    id TEXT PRIMARY KEY,        -- A hash of the triple, so the same in every store.
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX claims_by_subject ON claims (subject, predicate, object);
CREATE INDEX claims_by_object ON claims (object, predicate, subject);

-- Here and in votes, the paper's year and flags are repeated so that a filter needs no join.
CREATE TABLE evidence (
    pmid TEXT NOT NULL REFERENCES papers (pmid) ON DELETE CASCADE,
    subject_location TEXT NOT NULL,
    subject_start INTEGER NOT NULL,
    subject_end INTEGER NOT NULL,
    predicate TEXT NOT NULL,
    object_location TEXT NOT NULL,
    object_start INTEGER NOT NULL,
    object_end INTEGER NOT NULL,
    claim TEXT NOT NULL,
    confidence REAL NOT NULL,
    negated INTEGER NOT NULL,
    hedged INTEGER NOT NULL,
    year INTEGER,
    review INTEGER NOT NULL,
    retracted INTEGER NOT NULL,
    sentence TEXT NOT NULL,
    UNIQUE (
        pmid, subject_location, subject_start, subject_end, predicate,
        object_location, object_start, object_end
    )
);
CREATE INDEX evidence_by_claim ON evidence (claim, confidence DESC, pmid, year, review);

-- What one paper says of one claim: the best confidence of all its evidence, of that which
-- plainly affirms the claim, and of that which plainly denies it. -1 stands for none.
CREATE TABLE votes (
    claim TEXT NOT NULL,
    pmid TEXT NOT NULL REFERENCES papers (pmid) ON DELETE CASCADE,
    confidence REAL NOT NULL,
    affirmed REAL NOT NULL,
    denied REAL NOT NULL,
    year INTEGER,
    review INTEGER NOT NULL,
    retracted INTEGER NOT NULL,
    PRIMARY KEY (claim, pmid)
) WITHOUT ROWID;
CREATE INDEX votes_by_paper ON votes (pmid);

CREATE TABLE findings (
    pmid TEXT NOT NULL REFERENCES papers (pmid) ON DELETE CASCADE,
    location TEXT NOT NULL,     -- Where the taxon is named.
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    taxon TEXT NOT NULL,        -- A concept's id, as is disorder.
    taxon_name TEXT NOT NULL,
    disorder TEXT NOT NULL,
    disorder_name TEXT NOT NULL,
    direction TEXT,
    kind TEXT NOT NULL,
    host TEXT,
    site TEXT,
    secondhand INTEGER NOT NULL,
    sentences TEXT NOT NULL,    -- JSON: [location, start, end] for each.
    sentence TEXT NOT NULL      -- Their text, in that order.
);
CREATE INDEX findings_by_paper ON findings (pmid);
CREATE INDEX findings_by_taxon ON findings (taxon);
CREATE INDEX findings_by_disorder ON findings (disorder);
