package kubeadm

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

// etcdMember is an entry of etcd's member list.
type etcdMember struct {
	Name       string   `json:"name"`
	ClientURLs []string `json:"clientURLs"`
	IsLearner  bool     `json:"isLearner"`
}

// etcdInput is a digest of all that makes etcd restart.
func etcdInput(r *protocol.Request) string {
	return protocol.Digest(r.Cluster.Components.Etcd) + protocol.Digest(staticPods(r)[0].patch(r.Machine.Files, patchSalt(r)))
}

// guardQuorum refuses a restart of this host's etcd if the others would be left without a majority.
func guardQuorum(ctx context.Context, h *host.Host, r *protocol.Request) error {
	// A member that is not part of a majority now cannot cost one, and a restart may mend it.
	if checkHealth(ctx, healthClient, staticPods(r)[0].health) != nil {
		return nil
	}
	client, err := etcdClient(h)
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	members, err := listMembers(ctx, client, httpsURL(r.Machine.Address, protocol.EtcdPort))
	if err != nil {
		return fmt.Errorf("listing etcd's members: %w", err)
	}
	return mayRestart(r.Machine.Name, members, func(member etcdMember) bool {
		return len(member.ClientURLs) > 0 && checkHealth(ctx, client, member.ClientURLs[0]+"/health") == nil
	})
}

func mayRestart(self string, members []etcdMember, healthy func(etcdMember) bool) error {
	var voters, others int
	var down []string
	for _, member := range members {
		if member.IsLearner {
			continue
		}
		switch voters++; {
		case member.Name == self:
		case healthy(member):
			others++
		default:
			down = append(down, member.Name)
		}
	}
	// One or two members cannot restart without a pause, however well they are.
	if others > voters/2 || len(down) == 0 {
		return nil
	}
	return fault.New("its etcd must restart, which would cost the quorum while etcd is down on %s", strings.Join(down, ", ")).
		WithFix("bring etcd back there")
}

func etcdClient(h *host.Host) (*http.Client, error) {
	pair, err := tls.LoadX509KeyPair(h.Path(pkiDir+"/etcd/healthcheck-client.crt"), h.Path(pkiDir+"/etcd/healthcheck-client.key"))
	if err != nil {
		return nil, err
	}
	authority, err := os.ReadFile(h.Path(pkiDir + "/etcd/ca.crt"))
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(authority)
	return &http.Client{Timeout: healthClient.Timeout, Transport: &http.Transport{TLSClientConfig: config}}, nil
}

// listMembers uses etcd's JSON gateway, which spares boatyard-node a gRPC client.
func listMembers(ctx context.Context, client *http.Client, endpoint string) ([]etcdMember, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint+"/v3/cluster/member/list", strings.NewReader("{}"))
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("etcd answers %s", response.Status)
	}
	var list struct {
		Members []etcdMember `json:"members"`
	}
	err = json.NewDecoder(response.Body).Decode(&list)
	return list.Members, err
}
