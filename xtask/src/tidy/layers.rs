//! Checks that dependencies point to earlier layers. A layer is a folder under `crates/`, and the layers are in the
//! order of their names: the numbered ones, then `driver`, then `tools`.

use std::ffi::OsStr;

use super::Crate;

const PREFIX: &str = "jarpress-";
/// No crate of this layer may use another, whatever its manifest says.
const INDEPENDENT_LAYER: &str = "6-optimizers";

pub(super) fn faults(crates: &[Crate]) -> Vec<String> {
    let mut faults = Vec::new();
    for user in crates {
        let folder = user.folder.display();
        if user.package["name"] != format!("{PREFIX}{}", user.name()) {
            faults.push(format!("the package in crates/{folder} is not named {PREFIX}{}", user.name()));
        }
        let dependencies = user.package["dependencies"].as_array().into_iter().flatten();
        for dependency in dependencies.filter(|dependency| dependency["kind"] != "dev") {
            let used = crates.iter().find(|other| other.package["name"] == dependency["name"]);
            if let Some(used) = used.filter(|used| !may_depend(user, used)) {
                faults.push(format!("crates/{folder} may not depend on crates/{}", used.folder.display()));
            }
        }
    }
    faults
}

fn layer_of(member: &Crate) -> &OsStr {
    member.folder.iter().next().unwrap_or_default()
}

/// A crate that uses another of its own layer lists it under `same-layer` in `[package.metadata.tidy]`.
fn may_depend(user: &Crate, used: &Crate) -> bool {
    let mut listed = user.package["metadata"]["tidy"]["same-layer"].as_array().into_iter().flatten();
    let is_listed = listed.any(|name| name == used.name());
    let layer = layer_of(user);
    layer_of(used) < layer || (layer_of(used) == layer && is_listed && layer != INDEPENDENT_LAYER)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn is_allowed(user: &str, used: &str, kind: Value, listed: &[&str]) -> bool {
        let name = |folder: &str| format!("{PREFIX}{}", folder.rsplit('/').next().unwrap());
        let dependencies = [json!({"name": name(used), "kind": kind})];
        let package =
            json!({"name": name(user), "dependencies": dependencies, "metadata": {"tidy": {"same-layer": listed}}});
        let used = Crate { folder: used.into(), package: json!({"name": name(used)}) };
        faults(&[Crate { folder: user.into(), package }, used]).is_empty()
    }

    #[test]
    fn dependencies_point_to_earlier_layers() {
        assert!(is_allowed("3-model/ir", "1-base/names", Value::Null, &[]));
        assert!(is_allowed("driver", "6-optimizers/enums", Value::Null, &[]));
        assert!(!is_allowed("6-optimizers/enums", "driver", Value::Null, &["driver"]));
        assert!(!is_allowed("driver", "tools/testkit", Value::Null, &[]));
        assert!(is_allowed("driver", "tools/testkit", json!("dev"), &[]));
    }

    #[test]
    fn a_crate_lists_what_it_uses_of_its_own_layer_unless_it_is_an_optimizer() {
        assert!(is_allowed("3-model/program", "3-model/ir", Value::Null, &["ir"]));
        assert!(!is_allowed("3-model/program", "3-model/ir", Value::Null, &[]));
        assert!(!is_allowed("6-optimizers/enums", "6-optimizers/inliner", Value::Null, &["inliner"]));
    }
}
