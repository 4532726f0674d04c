//! Infers the other side of a fight that only one side logs.

use foldhash::HashMap;

use super::draft::{Draft, pod_of};
use super::namesakes::{Namesakes, Sighting};
use super::party;
use crate::model::{Rule, SECOND, SourceType, Strength, hash};
use crate::recognize::{Objects, Snapshot, traffic};

/// A repair follows the write that it undoes within this time.
const REACTION: i64 = 2 * SECOND;
/// So many of the latest repairs are looked at, and it takes half as many to see a pattern.
const REPAIRS: usize = 8;

struct Rival {
    name: String,
    pod: Option<String>,
    grounds: String,
}

pub fn find(drafts: &mut [Draft], namesakes: &Namesakes<'_>, objects: &Objects<'_>) {
    let is_one_sided =
        |draft: &Draft| draft.rewrites_spec() && matches!(draft.source_type, SourceType::Log | SourceType::Events);
    let key = |draft: &Draft| hash((draft.party(), &draft.object.kind));
    let mut totals: HashMap<_, u64> = HashMap::default();
    for draft in drafts.iter().filter(|draft| is_one_sided(draft)) {
        *totals.entry(key(draft)).or_default() += draft.ruling.count;
    }
    for draft in drafts.iter_mut().filter(|draft| is_one_sided(draft)) {
        let share = draft.ruling.count as f64 / totals[&key(draft)] as f64;
        let snapshot = objects.get(&draft.object);
        let rival = in_logs(draft, namesakes)
            .or_else(|| in_managers(draft, snapshot.as_ref()?))
            .or_else(|| in_request_counts(draft, snapshot.as_ref()?, share, objects));
        accuse(draft, rival);
    }
}

fn accuse(draft: &mut Draft, rival: Option<Rival>) {
    let repairer = draft.party().unwrap_or("its controller").to_owned();
    let owner = draft.keeper.as_ref().map(|owner| format!(" Its owner is {owner}.")).unwrap_or_default();
    let Some(Rival { name, pod, grounds }) = rival else {
        let unknown =
            |twice: &String| format!("Probably another writer undoes what {repairer} writes: {twice}.{owner}");
        return draft.inferences.extend(draft.unseen_writes.as_ref().map(unknown));
    };
    let twice = draft.unseen_writes.as_ref().map(|twice| format!(", and {twice}")).unwrap_or_default();
    draft.inferences.push(format!("Probably {name} undoes what {repairer} repairs: {grounds}{twice}.{owner}"));
    (draft.rule, draft.cause, draft.is_inferred) = (Rule::CONTROLLER_FIGHT, None, true);
    draft.writers = vec![name.clone(), repairer];
    // One that shows what it found changed is only putting it back. Any other may be the one at fault.
    if draft.strength == Strength::Proven {
        (draft.program, draft.controller, draft.pod) = (Some(name), None, pod);
    }
}

/// The other side says that it applied the object, just before each repair.
fn in_logs(draft: &Draft, namesakes: &Namesakes<'_>) -> Option<Rival> {
    let is_repair = draft.source_type == SourceType::Log && draft.strength == Strength::Proven;
    let repairer = draft.program.as_deref().filter(|_| is_repair)?;
    let repairs: Vec<i64> =
        draft.ruling.timeline.iter().rev().filter(|step| step.count == 1).map(|step| step.to.0).take(REPAIRS).collect();
    let others = namesakes.writes_to(&draft.object).into_iter().filter(|(history, _)| {
        history.source_type == SourceType::Log && history.program.is_some_and(|program| program != repairer)
    });
    let leads = |(history, track): Sighting<'_>| {
        let touches = history.series(track.shape().track).filter(|series| series.has_clock)?.samples;
        // The line may be logged when the request returns, which a quick repair can overtake.
        let lead = |repair: &i64| {
            touches.iter().rev().map(|touch| repair - touch.at).find(|lead| (-REACTION / 20..=REACTION).contains(lead))
        };
        let leads: Vec<i64> = repairs.iter().filter_map(lead).collect();
        let since_first = touches.iter().filter(|touch| repairs.last().is_some_and(|first| touch.at >= *first)).count();
        (leads.len() >= REPAIRS / 2 && leads.len() * 4 >= repairs.len() * 3 && since_first <= repairs.len() * 4)
            .then_some(leads)
    };
    let ((history, _), leads) =
        others.filter_map(|other| Some((other, leads(other)?))).max_by_key(|(_, leads)| leads.len())?;
    let grounds = format!(
        "its log shows it writing this object within {} ms of {} of the last {} repairs",
        leads.iter().map(|lead| lead.abs()).max()? / 1000 + 1,
        leads.len(),
        repairs.len(),
    );
    Some(Rival { name: history.program?.to_owned(), pod: pod_of(history), grounds })
}

/// Another manager changed the object in the loop's last turns. Many share an object in peace, so it must also hold a
/// field that keeps changing, or the generation must show its writes.
fn in_managers(draft: &Draft, snapshot: &Snapshot<'_>) -> Option<Rival> {
    let (program, (_, last)) = (draft.party()?, draft.ruling.extent?);
    let margin = (draft.ruling.period? * 2.0).max(10.0);
    let is_ours = |name: &str| name.contains(program) || program.contains(name);
    let managers = snapshot.managers();
    // A controller's manager need not have its name, so the only one that is busy may be the controller itself.
    managers.iter().find(|manager| is_ours(manager.name))?;
    let mut others = managers.iter().filter(|manager| {
        let is_recent = manager.time.is_some_and(|time| time.seconds_since(last) >= -margin);
        is_recent && !is_ours(manager.name) && !manager.name.starts_with("kubectl")
    });
    let other = others.next().filter(|_| others.next().is_none())?;
    let deed = match draft.fields.iter().find(|field| other.holds(field)) {
        Some(field) => format!("setting {field}"),
        None => draft.unseen_writes.as_ref().map(|_| "changing this object".to_owned())?,
    };
    let grounds = format!("managedFields shows it {deed} in the loop's last turns");
    Some(Rival { name: other.name.to_owned(), pod: None, grounds })
}

/// The generation shows as many other writes as repairs, and only one other user updates the resource that often.
/// `share` is this loop's part of the repairer's updates.
fn in_request_counts(draft: &Draft, snapshot: &Snapshot<'_>, share: f64, objects: &Objects<'_>) -> Option<Rival> {
    draft.unseen_writes.as_ref()?;
    let ours = party::pods_of(draft, objects).first()?.user()?;
    let is_for_it = |name: &str| traffic::counts_resource_of(name, snapshot.subject);
    let mut updates: HashMap<String, f64> = HashMap::default();
    for counts in objects.all("APIRequestCount", Some(""), is_for_it) {
        traffic::updates(counts.node).for_each(|(user, count)| *updates.entry(user).or_default() += count as f64);
    }
    let expected = updates.remove(&ours)? * share;
    let mut fitting = updates.into_iter().filter(|(_, count)| (0.6..=1.6).contains(&(count / expected)));
    let (user, count) = fitting.next().filter(|_| fitting.next().is_none())?;
    let pods = party::pods_of_user(&user, objects);
    Some(Rival {
        name: pods.first().map_or(party::short(&user), Snapshot::workload).to_owned(),
        pod: if let [only] = &pods[..] { Some(only.subject.to_object().key()) } else { None },
        grounds: format!(
            "in the APIRequestCounts no other user updates this resource about as often ({count} times, against {expected:.0} repairs)"
        ),
    })
}
