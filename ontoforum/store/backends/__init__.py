"""What differs between database systems in connecting, locking and compacting."""
