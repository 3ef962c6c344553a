#![allow(clippy::all, clippy::print_stderr)]
use super::*;
static ON: std::sync::LazyLock<Option<usize>> = std::sync::LazyLock::new(|| std::env::var("JP_DBG").ok()?.parse().ok());
impl Analysis<'_> {
    fn dbg_set(&self, set: SetId) -> String {
        let root = self.sets.all[set].root;
        let rel = self.sets.derived.iter().find(|(_, it)| **it == set).map(|((_, r, _), _)| match r {
            Relation::Select(i) => {
                let s = &self.sets.selectors[*i as usize];
                format!("{:?} {:?} {:?} list={}", s.kind, s.scope, s.name, s.is_list)
            }
            r => format!("{r:?}"),
        });
        let inst = self
            .sets
            .instances
            .iter()
            .chain(&self.sets.subtypes)
            .find(|(_, it)| **it == root)
            .map(|(t, _)| t.to_string());
        let name = ["ESCAPED", "ESC_F", "ESC_M", "ESC_C", "INSTANTIATED", "CARRIED", "RUNNING", "ANNOTATIONS", "LIVE"]
            .get(root.0 as usize)
            .map(|it| it.to_string());
        format!(
            "{}/{}[{}]",
            name.or(inst).unwrap_or(format!("{:?}{}", self.sets.origin(root), root.0)),
            rel.unwrap_or_default(),
            self.sets.all[set].items.len()
        )
    }
    pub(super) fn dbg_effect(
        &self,
        set: SetId,
        effect: Effect,
        site: Option<MethodId>,
        before: usize,
        items: usize,
        t: std::time::Instant,
    ) {
        let Some(min) = *ON else { return };
        if min == 0 {
            let e = t.elapsed().as_micros();
            if e > 20 {
                eprintln!(
                    "T\t{e}\t{items}\t{}\t{}",
                    format!("{effect:?}").split(", set").next().unwrap().split("Select").next().unwrap(),
                    if e > 500 {
                        self.dbg_set(set).split('[').next().unwrap().to_string()
                    } else {
                        format!("{:?}", self.sets.origin(set)).split('(').next().unwrap().to_string()
                    }
                );
            }
            return;
        }
        let used = self.sightings.new[before..]
            .iter()
            .filter(|it| it.seen.intersects(Seen::USED | Seen::INSTANTIATED))
            .count();
        let found = self.sightings.new[before..].iter().filter(|it| it.seen.intersects(Seen::FOUND)).count();
        let site = site.map(|it| self.program[it].reference().to_string()).unwrap_or_default();
        let site = site.split('(').next().unwrap();
        if used >= min || found >= 4 * min {
            eprintln!(
                "DBG used={used} found={found} {} {} @{site}",
                format!("{effect:?}").replace("Seen", ""),
                self.dbg_set(set)
            );
        } else if matches!(effect, Effect::AddTo(it) if it.0 < 4) && items >= 4 * min {
            eprintln!("DBG escape {}", self.dbg_set(set));
        }
    }
}
