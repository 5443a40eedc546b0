"""Parlor beside its peers and its targets. Every figure that is compared comes from the same run."""
