package runner

import (
	"context"
	"maps"
	"slices"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/bundle"
	"boatyard.io/boatyard/internal/driver"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/plan"
	"boatyard.io/boatyard/internal/wish"
)

// consumers are the steps that use up each kind of artifact.
var consumers = map[protocol.ArtifactKind]protocol.StepName{
	protocol.PackagesArtifact: protocol.Packages,
	protocol.ProgramsArtifact: protocol.Programs,
	protocol.ImageArtifact:    protocol.Images,
}

// keyUsers are the steps that are sent the cluster's keys.
var keyUsers = []protocol.StepName{protocol.Etcd, protocol.Init, protocol.Join, protocol.EtcdMember, protocol.ControlPlane, protocol.Configure}

func needsArtifacts(stage plan.Stage) bool {
	return slices.ContainsFunc(stage.Tasks, func(task plan.Task) bool {
		return task.Has(plan.Upload, protocol.Runtime) || task.Has(keyUsers...)
	})
}

// job gives a task its input, and of the secrets only those that its steps use.
func (r *run) job(task plan.Task) (job driver.Job, err error) {
	request := protocol.Request{Version: protocol.Version, Steps: task.Steps, Cluster: r.wish.Cluster, Machine: r.machine(task.Host)}
	if !driver.Changes(task.Steps) {
		request.Cluster.Proxy, request.Cluster.Registries, request.Machine.Files = protocol.Proxy{}, nil, nil
	}
	if task.Has(protocol.Inspect) {
		request.Peers = r.peers(task.Host)
		request.Credentials.AuthorizedKey, request.Credentials.LoginUser = r.authorizedKey, r.hosts[task.Host].Spec.SSH.UserOrDefault()
	}
	if task.Has(keyUsers...) {
		if request.Credentials.PKI, err = r.keys.Files(request.Machine.Roles); err != nil {
			return job, err
		}
	}
	if task.Has(protocol.Join, protocol.EtcdMember, protocol.ControlPlane) {
		request.Credentials.JoinToken = r.token
	}
	job = driver.Job{Host: task.Host, Request: request}
	if r.artifacts == nil || len(request.Machine.Roles) == 0 {
		return job, nil
	}
	if job.Request.Artifacts, err = r.artifactsFor(request.Machine); err != nil || !task.Has(plan.Upload) {
		return job, err
	}
	facts := r.facts[task.Host]
	job.Open = r.artifacts.Blob
	job.Uploads = slices.DeleteFunc(slices.Clone(job.Request.Artifacts), func(artifact protocol.Artifact) bool {
		return !r.plan.Has(task.Host, consumers[artifact.Kind]) || slices.Contains(facts.Blobs, artifact.SHA256)
	})
	return job, nil
}

// machine gives the wish for a host, or only its name and address if the run has none for it.
func (r *run) machine(name string) protocol.Machine {
	if i := slices.IndexFunc(r.wish.Machines, func(machine protocol.Machine) bool { return machine.Name == name }); i >= 0 {
		return r.wish.Machines[i]
	}
	return protocol.Machine{Name: name, Address: wish.NodeAddress(r.hosts[name])}
}

// peers are the hosts that one host tries to reach: those that all must reach, and its
// next two by name. That finds a cut-off host without every host dialling every other.
func (r *run) peers(name string) []protocol.Peer {
	if action := r.operation.Spec.Action; action != v1beta1.ActionApply && action != v1beta1.ActionCheck {
		return nil
	}
	names := slices.Sorted(maps.Keys(r.hosts))
	at, _ := slices.BinarySearch(names, name)
	chosen := map[string]bool{names[(at+1)%len(names)]: true, names[(at+2)%len(names)]: true}
	for _, machine := range r.wish.Machines {
		if machine.Roles.Has(v1beta1.RoleControlPlane) || machine.Roles.Has(v1beta1.RoleEtcd) {
			chosen[machine.Name] = true
		}
	}
	delete(chosen, name)
	var peers []protocol.Peer
	for _, peer := range slices.Sorted(maps.Keys(chosen)) {
		peers = append(peers, protocol.Peer{Name: peer, Address: r.machine(peer).Address, Port: r.hosts[peer].Spec.SSH.PortOrDefault()})
	}
	return peers
}

func (r *run) findArtifacts(ctx context.Context) (err error) {
	archs := map[string]bool{}
	for _, machine := range r.wish.Machines {
		if facts := r.facts[machine.Name]; facts != nil {
			archs[facts.Architecture] = true
		}
	}
	r.artifacts, err = bundle.Resolve(ctx, bundle.Request{
		Version:   r.wish.Cluster.Foundation.Version,
		Archs:     slices.Sorted(maps.Keys(archs)),
		Source:    r.source,
		BundleDir: r.BundleDir,
		CacheDir:  r.CacheDir,
		Progress:  func(line string) { r.notice("%s", line) },
	})
	return err
}

func (r *run) artifactsFor(machine protocol.Machine) ([]protocol.Artifact, error) {
	facts := r.facts[machine.Name]
	artifacts, err := r.artifacts.For(facts.Architecture, facts.OS.ID+"-"+facts.OS.Version, machine.Roles)
	// A host was inspected before the proxy mode was chosen, and so may not have looked for iptables.
	complete := len(facts.MissingPackages) == 0 && r.wish.Cluster.Foundation.ProxyMode != protocol.ProxyIPTables
	return slices.DeleteFunc(artifacts, func(artifact protocol.Artifact) bool {
		return artifact.Kind == protocol.PackagesArtifact && complete
	}), err
}
