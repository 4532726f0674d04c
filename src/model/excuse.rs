//! The innocent explanations. Each is exact, and has a name that reports use.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Excuse {
    Lock,
    NotStored,
    Bookkeeping,
    Kubelet,
    ExpectedRefusal,
    ByHand,
    Copy,
    Timer,
    Workload,
    FollowsEdits,
    Progress,
    BackOff,
    EndedWell,
    Refused,
    Waiting,
    EveryPass,
    Rollout,
    Outage,
}

impl Excuse {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Excuse::Lock => ("lock", "leader election renews its lock by design"),
            Excuse::NotStored => ("not-stored", "reviews, dry runs and requests for tokens store nothing"),
            Excuse::Bookkeeping => ("bookkeeping", "this resource is written all the time by design"),
            Excuse::Kubelet => ("kubelet", "the kubelet reports on its node and retries its pods at a pace of its own"),
            Excuse::ExpectedRefusal => ("expected-refusal", "it is created or deleted without looking first"),
            Excuse::ByHand => ("by-hand", "the requests come from the command line, and not from a controller"),
            Excuse::Copy => ("copy", "it is a copy, which only follows its original"),
            Excuse::Timer => ("timer", "the controller does this on a timer, also when all is well"),
            Excuse::Workload => ("workload", "a workload's controller replaces pods and Jobs by design"),
            Excuse::FollowsEdits => ("follows-edits", "the status only follows edits of the spec"),
            Excuse::Progress => ("progress", "a new commit, version, value or job comes with the repeats"),
            Excuse::BackOff => ("back-off", "the gaps between the retries double"),
            Excuse::EndedWell => ("ended-well", "the retries ended in success"),
            Excuse::Refused => ("refused", "the attempts fail, and are judged as errors"),
            Excuse::Waiting => ("waiting", "the controller polls for something that it waits for"),
            Excuse::EveryPass => ("every-pass", "the line is printed for its neighbours too"),
            Excuse::Rollout => ("install-or-upgrade", "it did not outlive an install or upgrade"),
            Excuse::Outage => ("api-outage", "it did not outlive an outage of the API server"),
        }
    }
}
