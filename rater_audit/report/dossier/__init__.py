"""One document for a committee: a first page on several audits, and then the audits."""
