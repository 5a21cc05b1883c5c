package plan

import (
	"cmp"
	"maps"
	"slices"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/protocol"
)

// Apply plans the way from what is to what is wished, or says why there is no safe one.
func Apply(wish Wish, seen Observation) (Plan, []v1beta1.Problem) {
	if problems := refusals(wish, seen); len(problems) > 0 {
		return Plan{}, problems
	}
	work := divide(wish, seen)
	p := Plan{Revision: wish.revision()}
	p.Changes = seen.Revision != p.Revision || !work.none()
	if !p.Changes {
		p.addVerification(wish, Action{Name: WaitNodes})
		return p, nil
	}

	p.add(Stage{Name: StagePrepare, Description: "install containerd, Kubernetes' programs and images", Tasks: work.prepare})
	p.add(Stage{Name: StageEtcd, Description: "start etcd on its own hosts", Tasks: work.etcd}, StagePrepare)
	p.add(Stage{Name: StageInit, Description: "start the first control plane", Tasks: work.init}, StagePrepare)
	// A joining host reads its settings from the cluster, so the members are brought up to date first.
	p.add(Stage{Name: StageReconfigure, Description: "change the settings of members, one at a time", Tasks: work.reconfigure, Serial: true}, StagePrepare)
	p.add(Stage{Name: StageAddons, Description: "set up the pod network and admit new nodes", Actions: work.addons()}, StagePrepare)
	p.add(Stage{Name: StageJoin, Description: "join nodes", Tasks: work.join}, StagePrepare)
	// Only etcd needs its new members one by one. The rest of a control plane starts
	// after its etcd, not before: an API server that finds no etcd backs off for long.
	p.add(Stage{Name: StageJoinEtcd, Description: "add etcd members, one at a time", Tasks: work.joinEtcd, Serial: true}, StagePrepare, StageJoin)
	p.add(Stage{Name: StageControlPlanes, Description: "start the other control planes", Tasks: work.controlPlanes}, StagePrepare, StageJoin, StageJoinEtcd)
	p.add(Stage{Name: StageDrain, Description: "move pods off the nodes that leave", Actions: work.drain})
	p.add(resetStage(work.leaving))
	p.add(Stage{Name: StageNodes, Description: "set the nodes' labels and taints", Actions: work.nodes()})
	p.addVerification(wish, Action{Name: WaitNodes}, Action{Name: ProbeNetwork}, Action{Name: Record})
	return p, nil
}

// work is what is left to do, by stage.
type work struct {
	prepare, etcd, init, reconfigure, join, joinEtcd, controlPlanes []Task
	drain                                                           []Action
	leaving                                                         []string
}

func divide(wish Wish, seen Observation) work {
	var w work
	founded := len(wish.Running(seen)) > 0
	for _, machine := range byUrgency(wish.Machines) {
		installation := seen.ours(wish.Cluster.ID, machine.Name)
		plan := func(tasks *[]Task, steps ...protocol.Step) {
			*tasks = withPending(*tasks, machine.Name, installation, steps)
		}
		configure := wish.configure(machine)
		if Joined(installation) {
			plan(&w.reconfigure, append(wish.setUp(machine), configure)...)
			continue
		}
		plan(&w.prepare, wish.setUp(machine)...)
		switch {
		case !machine.Roles.IsNode():
			plan(&w.etcd, wish.etcd(), configure)
		case !machine.Roles.Has(v1beta1.RoleControlPlane):
			plan(&w.join, once(protocol.Join), configure)
		case !founded:
			plan(&w.init, once(protocol.Init), configure)
			founded = true
		default:
			plan(&w.join, once(protocol.Join))
			if machine.Roles.Has(v1beta1.RoleEtcd) {
				plan(&w.joinEtcd, once(protocol.EtcdMember))
			}
			plan(&w.controlPlanes, once(protocol.ControlPlane), configure)
		}
	}
	w.leaving = leaving(wish, seen)
	for _, name := range w.leaving {
		w.drain = append(w.drain, Action{Name: Drain, Node: name})
	}
	return w
}

func (w work) none() bool {
	return len(slices.Concat(w.prepare, w.etcd, w.init, w.reconfigure, w.join, w.joinEtcd, w.controlPlanes)) == 0 && len(w.leaving) == 0
}

func (w work) addons() []Action {
	if len(w.join)+len(w.controlPlanes) == 0 {
		return []Action{{Name: Addons}}
	}
	return []Action{{Name: IssueToken}, {Name: Addons}}
}

func (w work) nodes() []Action {
	var actions []Action
	// After the reset, since a running kubelet would register its node again.
	for _, name := range w.leaving {
		actions = append(actions, Action{Name: DeleteNode, Node: name})
	}
	return append(actions, Action{Name: LabelNodes}, Action{Name: RevokeTokens})
}

// withPending appends a task with those steps that the host has not done with the same input.
func withPending(tasks []Task, host string, installation *v1beta1.Installation, steps []protocol.Step) []Task {
	task := Task{Host: host, Steps: slices.DeleteFunc(steps, func(step protocol.Step) bool {
		return recorded(installation, step.Name) == step.Revision
	})}
	if len(task.Steps) == 0 {
		return tasks
	}
	if task.Has(protocol.Packages, protocol.Programs, protocol.Images) {
		task.Steps = slices.Insert(task.Steps, 0, protocol.Step{Name: Upload})
	}
	return append(tasks, task)
}

// byUrgency puts first the machines that others wait for: etcd, then control planes.
func byUrgency(machines []protocol.Machine) []protocol.Machine {
	rank := func(machine protocol.Machine) int {
		return slices.Index([]bool{!machine.Roles.IsNode(), machine.Roles.Has(v1beta1.RoleControlPlane), true}, true)
	}
	return slices.SortedStableFunc(slices.Values(machines), func(a, b protocol.Machine) int { return cmp.Compare(rank(a), rank(b)) })
}

// leaving lists the machines that the cluster has and no longer wishes.
func leaving(wish Wish, seen Observation) []string {
	wished := map[string]bool{}
	for _, machine := range wish.Machines {
		wished[machine.Name] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(seen.Machines)), func(name string) bool {
		return wished[name] || seen.ours(wish.Cluster.ID, name) == nil
	})
}
