-- Since format version 2: what only saves time.

-- The papers that mention a concept, by year.
CREATE TABLE years (concept TEXT NOT NULL, year INTEGER, papers INTEGER NOT NULL);
CREATE INDEX years_by_concept ON years (concept);
CREATE INDEX retracted_papers ON papers (pmid) WHERE retracted;
CREATE INDEX taxa_by_rank ON concepts (rank) WHERE rank IS NOT NULL;

-- These replace narrower ones, so that a page of rows is chosen without reading their sentences.
DROP INDEX evidence_by_claim;
CREATE INDEX evidence_by_claim ON evidence (
    claim, confidence DESC, pmid, year, review, negated, hedged, retracted
);
DROP INDEX findings_by_taxon;
CREATE INDEX findings_by_taxon ON findings (
    taxon, disorder, pmid, secondhand, kind, host, site, direction
);
DROP INDEX findings_by_disorder;
CREATE INDEX findings_by_disorder ON findings (
    disorder, taxon, pmid, secondhand, kind, host, site, direction
);
