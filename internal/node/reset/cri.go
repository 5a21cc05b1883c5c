//go:build linux

package reset

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"google.golang.org/protobuf/encoding/protowire"
)

// cri makes two calls of the Container Runtime Interface. ctr cannot remove a pod, and
// gRPC with the generated client would add megabytes to a program that every host is sent.
type cri struct{ client *http.Client }

// In each message used here, what matters is field 1: ListPodSandboxResponse.items,
// PodSandbox.id and RemovePodSandboxRequest.pod_sandbox_id.
const firstField protowire.Number = 1

func dialCRI(socket string) cri {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return cri{&http.Client{Transport: &http.Transport{
		Protocols: &protocols,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}}
}

func (c cri) sandboxes(ctx context.Context) ([]string, error) {
	response, err := c.call(ctx, "ListPodSandbox", nil)
	if err != nil {
		return nil, err
	}
	items, err := firstFields(response)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, item := range items {
		values, err := firstFields(item)
		if err != nil {
			return nil, err
		}
		for _, id := range values {
			ids = append(ids, string(id))
		}
	}
	return ids, nil
}

// removeSandbox also kills and removes the pod's containers.
func (c cri) removeSandbox(ctx context.Context, id string) error {
	_, err := c.call(ctx, "RemovePodSandbox", protowire.AppendString(protowire.AppendTag(nil, firstField, protowire.BytesType), id))
	return err
}

func (c cri) call(ctx context.Context, method string, message []byte) ([]byte, error) {
	// A gRPC frame is a byte that says "not compressed", the length, and the message.
	const headerSize = 5
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/runtime.v1.RuntimeService/"+method, bytes.NewReader(frame))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/grpc")
	request.Header.Set("TE", "trailers")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	// A call that fails at once has its trailers among the headers.
	trailer := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	if status := trailer("Grpc-Status"); status != "0" || len(body) < headerSize {
		reason, _ := url.PathUnescape(trailer("Grpc-Message"))
		return nil, fmt.Errorf("%s failed with status %s: %s", method, cmp.Or(status, response.Status), reason)
	}
	return body[headerSize:], nil
}

func firstFields(message []byte) ([][]byte, error) {
	var values [][]byte
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		if number == firstField && kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagSize:])
			values = append(values, value)
		}
		message = message[size:]
	}
	return values, nil
}
