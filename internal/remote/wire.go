package remote

import (
	"net"
	"sync"
)

const greetingSize = 80

// wire is the socket below an SSH connection. It notes what arrives.
type wire struct {
	net.Conn

	mu    sync.Mutex
	first []byte
	fresh bool
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.first = append(w.first, p[:min(n, greetingSize-len(w.first))]...)
	w.fresh = w.fresh || n > 0
	return n, err
}

// greeting is the first bytes that the server sent.
func (w *wire) greeting() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.first)
}

// heard reports whether anything has arrived since the last call.
func (w *wire) heard() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	fresh := w.fresh
	w.fresh = false
	return fresh
}
