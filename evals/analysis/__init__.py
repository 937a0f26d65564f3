"""Each fact that analyze-project states about the published projects, checked against another source."""
