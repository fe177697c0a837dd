"""Telling a changed fact and a repeat from a mere neighbour, by a small model that is fitted on labelled pairs."""
