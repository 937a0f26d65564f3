"""Fitting the weights of search to labelled queries, and measuring them on projects left out of the fit."""
