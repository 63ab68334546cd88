"""Transactions, connections and polling, on whichever database the host routes us to."""
