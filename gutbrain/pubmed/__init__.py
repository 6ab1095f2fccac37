"""Fetching from PubMed: a search, a list of PMIDs, or the Bronze corpus."""

NCBI = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
