"""Transactions, connections and polling, on the database to which the app is routed."""
