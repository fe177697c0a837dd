"""Looking after a store: status, validation, consolidation, purging, backups and migration."""
