//! Reports database corruption, and restores the backup.

use kitbag_platform::Result;
use kitbag_platform::database::CorruptionReport;
use kitbag_platform::events::Topic;

use super::{Library, archive};
use crate::store::origins;

impl Library {
    /// Opens the database, and returns the corruption report until it is dismissed or the backup is restored.
    pub fn get_corruption_report(&self) -> Result<Option<CorruptionReport>> {
        self.database.with_connection(|_| Ok(()))?;
        Ok(self.read_corruption_report())
    }

    /// Returns the corruption report without opening the database.
    pub fn read_corruption_report(&self) -> Option<CorruptionReport> {
        self.database.get_corruption_report()
    }

    /// Merges the backup of the corrupt database into the current one, and dismisses the report.
    pub fn restore_backup(&self) -> Result<()> {
        let lock = self.lock_library()?;
        let backup_time = self.database.restore_backup(crate::store::merge_backup)?;
        self.delete_stale_origins(backup_time)?;
        drop(lock);
        self.dismiss_corruption_report()
    }

    /// Deletes the corruption report. The corrupt database file and its backup are retained.
    pub fn dismiss_corruption_report(&self) -> Result<()> {
        self.database.dismiss_corruption_report()?;
        self.publish_change(&[
            Topic::Library,
            Topic::Assistants,
            Topic::Catalog,
            Topic::Settings,
            Topic::Chats,
            Topic::Discovery,
            Topic::Projects,
        ]);
        Ok(())
    }

    /// Deletes the origins of skills removed after `backup_time`, so that no new skill inherits one by name.
    fn delete_stale_origins(&self, backup_time: i64) -> Result<()> {
        let removed = archive::list_entries(&archive::get_trash_root(&self.home))?;
        self.database.with_transaction(|sql| {
            for entry in removed.iter().filter(|entry| entry.kept_at > backup_time) {
                let origin = origins::find_by_names(sql, &[&entry.name])?.remove(&entry.name);
                if origin.is_some_and(|origin| origin.installed_at < entry.kept_at) {
                    origins::delete_origins(sql, &[&entry.name])?;
                }
            }
            Ok(())
        })
    }
}
