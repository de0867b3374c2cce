//! The members of a Cargo workspace, and Cargo's flags for choosing among them.

use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, MetadataCommand, Package};
use ltl_core::assurance::UnknownName;

use crate::diagnostic::Diagnostic;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Package selection")]
pub struct Selection {
    /// Check only these packages
    #[arg(short, long = "package", value_name = "PACKAGE", conflicts_with = "paths")]
    pub packages: Vec<String>,
    /// Check every package in the workspace (the default)
    #[arg(long, alias = "all", conflicts_with = "paths")]
    pub workspace: bool,
    /// Leave these packages out
    #[arg(long, value_name = "PACKAGE", conflicts_with = "paths")]
    pub exclude: Vec<String>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH", conflicts_with = "paths")]
    pub manifest_path: Option<PathBuf>,
}

impl Selection {
    pub fn is_default(&self) -> bool {
        self.packages.is_empty() && self.exclude.is_empty() && self.manifest_path.is_none()
    }

    /// Whether it starts from the whole workspace, with the `specs/` at its root.
    pub fn is_whole(&self) -> bool {
        self.workspace || self.packages.is_empty()
    }

    pub fn members<'a>(&self, metadata: &'a Metadata) -> Result<Vec<&'a Package>, Diagnostic> {
        let mut members = metadata.workspace_packages();
        for spec in self.packages.iter().chain(&self.exclude) {
            if !members.iter().any(|member| is_named(member, spec)) {
                let names = members.iter().map(|member| member.name.as_str());
                return Err(Diagnostic::bad_input(
                    UnknownName::new("package", spec, names).to_string(),
                ));
            }
        }
        let among =
            |specs: &[String], member: &Package| specs.iter().any(|spec| is_named(member, spec));
        members.retain(|member| {
            (self.is_whole() || among(&self.packages, member)) && !among(&self.exclude, member)
        });
        members.sort_by_key(|member| &member.manifest_path);
        Ok(members)
    }
}

/// `spec` is a name as Cargo or Rust spells it, a glob, `name@version` or a package ID.
fn is_named(package: &Package, spec: &str) -> bool {
    let name = package.name.as_str();
    glob::Pattern::new(spec).is_ok_and(|pattern| pattern.matches(name))
        || [&name.replace('-', "_"), &format!("{name}@{}", package.version), &package.id.repr]
            .contains(&&spec.to_owned())
}

/// The workspace of `manifest`, or of the current directory. Nothing is resolved, fetched or built.
pub fn metadata(manifest: Option<&Path>) -> Result<Metadata, Diagnostic> {
    let mut command = MetadataCommand::new();
    if let Some(manifest) = manifest {
        command.manifest_path(manifest);
    }
    command.no_deps().exec().map_err(|error| {
        let cause = match error {
            cargo_metadata::Error::CargoMetadata { stderr } => stderr,
            other => other.to_string(),
        };
        let cause = anstream::adapter::strip_str(&cause).to_string();
        Diagnostic::bad_input("Cargo cannot read the workspace")
            .note(cause.trim().trim_start_matches("error: "))
    })
}

pub fn directory(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
}
