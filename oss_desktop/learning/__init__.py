"""The statistics and learners that units share."""
