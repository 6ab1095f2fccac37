-- Since format version 2: the user's verdicts, and the rows that they set aside.

-- Nothing ties a verdict to a row, so it outlives its evidence and holds when that comes back.
CREATE TABLE verdicts (
    pmid TEXT NOT NULL,
    piece TEXT NOT NULL,        -- Offsets and predicate: "title:0-6 influence abstract:13-25".
    verdict TEXT NOT NULL CHECK (verdict IN ('accepted', 'rejected')),
    given TEXT NOT NULL,        -- When, in ISO 8601.
    statement TEXT NOT NULL,    -- What was judged, as it read then.
    sentence TEXT NOT NULL,
    PRIMARY KEY (pmid, piece)
) WITHOUT ROWID;

-- A rejected row moves here, so that no query of the other tables can count it by mistake.
CREATE TABLE rejected_evidence AS SELECT * FROM evidence LIMIT 0;
CREATE INDEX rejected_evidence_by_paper ON rejected_evidence (pmid);
CREATE TABLE rejected_findings AS SELECT * FROM findings LIMIT 0;
CREATE INDEX rejected_findings_by_paper ON rejected_findings (pmid);
CREATE INDEX rejected_findings_by_taxon ON rejected_findings (taxon);
CREATE INDEX rejected_findings_by_disorder ON rejected_findings (disorder);
