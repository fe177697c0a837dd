"""Looking after a store: status, settings, models, validation, consolidation, purging, backups and migration."""
