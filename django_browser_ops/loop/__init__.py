"""The one loop that leases operations, runs them and stores what comes back."""
