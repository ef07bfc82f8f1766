"""Quinlan's C4.5 decision tree, as Weka's J48 builds it."""
