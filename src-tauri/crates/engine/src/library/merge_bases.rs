//! Stores skills as published, for three-way merges, in one pack file per transaction. A pack entry is the file list in
//! postcard. Files stored as [`super::objects`] have empty bytes, and [`ObjectReference`]s follow the list.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use fs_err as fs;
use kitbag_domain::skill_directory::{FileKind, SkillDirectory, SkillFile};
use kitbag_platform::files::{get_file_name, ignore_not_found, rename_path};
use kitbag_platform::home::Home;
use kitbag_platform::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{Library, Origin, objects};
use crate::store::origins;

/// The index of a file in its entry, and the name of its object.
type ObjectReference = (usize, String);

pub struct MergeBasePack {
    home: Home,
    name: String,
    staged: PathBuf,
    /// The staged pack file, and the number of bytes written to it.
    file: Mutex<(fs::File, usize)>,
}

impl MergeBasePack {
    pub fn create(home: &Home, staged: PathBuf) -> Result<Self> {
        let name = uuid::Uuid::new_v4().simple().to_string();
        Ok(Self { home: home.clone(), file: Mutex::new((fs::File::create_new(&staged)?, 0)), name, staged })
    }

    /// Appends `directory` and returns `pack:offset:length`. Files of at least `min_object_bytes` become objects.
    pub fn add_base(&self, directory: &SkillDirectory, min_object_bytes: usize) -> Result<String> {
        let (mut files, mut references) = (Vec::new(), Vec::<ObjectReference>::new());
        for (index, file) in directory.files().iter().enumerate() {
            files.push(match file.kind {
                FileKind::File { mode } if file.bytes.len() >= min_object_bytes => {
                    references.push((index, objects::store_object(&self.home, &file.bytes, mode)?));
                    Cow::Owned(SkillFile { path: file.path.clone(), kind: file.kind, bytes: Vec::new() })
                }
                _ => Cow::Borrowed(file),
            });
        }
        let bytes =
            if references.is_empty() { postcard::to_vec(&files)? } else { postcard::to_vec(&(files, references))? };
        let (file, written) = &mut *self.file.lock();
        file.write_all(&bytes)?;
        let offset = std::mem::replace(written, *written + bytes.len());
        Ok(format!("{}:{offset}:{}", self.name, bytes.len()))
    }

    pub fn persist_pack(&self) -> Result<()> {
        if self.file.lock().1 == 0 {
            return Ok(());
        }
        fs::create_dir_all(get_directory(&self.home))?;
        rename_path(&self.staged, &get_directory(&self.home).join(&self.name))
    }
}

impl Library {
    /// Returns the published directory of `origin`. Fails if its merge base is missing or corrupt.
    pub(crate) fn read_merge_base(&self, origin: &Origin) -> Result<SkillDirectory> {
        let read_directory = || -> Result<SkillDirectory> {
            let (mut files, references) = read_entry(&self.home, &origin.base)?;
            for (index, name) in references {
                let file = files.get_mut(index).ok_or_else(|| Error::invalid(format!("no file has index {index}")))?;
                file.bytes = fs::read(objects::get_directory(&self.home).join(name))?;
            }
            let directory = SkillDirectory::new(files)?;
            if directory.compute_hash() != origin.hash {
                return Err(Error::new(ErrorCode::HashMismatch, format!("its hash is not {}", origin.hash)));
            }
            Ok(directory)
        };
        read_directory().map_err(|error| add_error_context(&self.home, origin, error))
    }

    /// Computes and stores `executables` for each of `origins` that lacks it, from its merge base.
    pub(super) fn backfill_executables(&self, origins: &mut HashMap<String, Origin>) {
        let incomplete: Vec<_> = origins.values_mut().filter(|origin| origin.executables.is_none()).collect();
        let completed = incomplete.into_par_iter().filter_map(|origin| {
            origin.executables = Some(self.read_merge_base(origin).ok()?.list_executables());
            Some(&*origin)
        });
        let completed: Vec<_> = completed.collect();
        if !completed.is_empty()
            && let Err(error) = self.database.with_transaction(|sql| origins::update_executables(sql, &completed))
        {
            log::warn!("could not store the modes of installed files: {error}");
        }
    }
}

fn read_entry(home: &Home, reference: &str) -> Result<(Vec<SkillFile>, Vec<ObjectReference>)> {
    let build_error = || Error::invalid(format!("the entry {reference} cannot be parsed"));
    let [pack, offset, length] = reference.split(':').collect::<Vec<_>>()[..] else { return Err(build_error()) };
    let mut file = fs::File::open(get_directory(home).join(pack))?;
    file.seek(SeekFrom::Start(offset.parse().map_err(|_| build_error())?))?;
    let mut bytes = Vec::new();
    file.take(length.parse().map_err(|_| build_error())?).read_to_end(&mut bytes)?;
    let (files, trailer) = postcard::take_from_bytes::<Vec<SkillFile>>(&bytes).map_err(|_| build_error())?;
    let references =
        if trailer.is_empty() { Vec::new() } else { postcard::from_bytes(trailer).map_err(|_| build_error())? };
    Ok((files, references))
}

fn add_error_context(home: &Home, origin: &Origin, error: Error) -> Error {
    let pack = get_directory(home).join(get_pack_name(origin));
    error.with_context(format!("Cannot read the merge base of {} in {}", origin.name, pack.display()))
}

/// Deletes the packs and objects that none of `origins` refers to. Deletes none if a pack entry cannot be parsed.
pub fn prune_merge_bases(home: &Home, origins: &[Origin]) -> Result<()> {
    let mut referenced_objects = HashSet::new();
    for origin in origins {
        match read_entry(home, &origin.base) {
            Ok((_, references)) => referenced_objects.extend(references.into_iter().map(|(_, name)| name)),
            // A missing pack refers to no object.
            Err(error) if error.code == ErrorCode::NotFound => {}
            Err(error) => return Err(add_error_context(home, origin, error)),
        }
    }
    let referenced_packs: HashSet<_> = origins.iter().map(get_pack_name).collect();
    for pack in ignore_not_found(fs::read_dir(get_directory(home)))?.into_iter().flatten() {
        let path = pack?.path();
        if !referenced_packs.contains(get_file_name(&path).as_str()) {
            fs::remove_file(path)?;
        }
    }
    objects::prune_objects(home, &referenced_objects)
}

fn get_pack_name(origin: &Origin) -> &str {
    origin.base.split(':').next().unwrap_or_default()
}

fn get_directory(home: &Home) -> PathBuf {
    home.get_versions_directory().join("bases")
}
