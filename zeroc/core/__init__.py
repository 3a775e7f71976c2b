"""The five types that everything else is built on: Domain, Predicate, Proposer, Model and Scene. Imports no torch."""
