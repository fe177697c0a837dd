from holdtrue.ops import backup, migrate, sync, visibility
from holdtrue.ops.session import Session


class Sharing(Session):
    team_sync = sync.team_sync
    sync = sync.sync
    set_visibility = visibility.set_visibility
    restore_backup = backup.restore_backup
    backup = backup.backup
    migrate = migrate.migrate
