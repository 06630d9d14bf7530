"""A report as data: checking its wording, storing its versions, and laying it out."""
