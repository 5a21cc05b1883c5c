//go:build lab

package scale

import (
	"errors"
	"log"
	"os"
	"runtime/metrics"
	"runtime/pprof"
	"time"
)

// profilesVariable names a folder, in which each boatyard leaves its profiles.
const profilesVariable = "BOATYARD_TEST_PROFILES"

// profile records this process's CPU time until stop is called, and its heap when that was largest.
func profile(prefix string) (stop func()) {
	if err := pprof.StartCPUProfile(createProfile(prefix + ".cpu.pprof")); err != nil {
		log.Fatal(err)
	}
	go profileLargestHeap(prefix + ".heap.pprof")
	return pprof.StopCPUProfile
}

func profileLargestHeap(path string) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var largest uint64
	for range time.Tick(100 * time.Millisecond) {
		if metrics.Read(live); live[0].Value.Uint64() <= largest {
			continue
		}
		largest = live[0].Value.Uint64()
		file := createProfile(path)
		if err := errors.Join(pprof.WriteHeapProfile(file), file.Close()); err != nil {
			log.Fatal(err)
		}
	}
}

func createProfile(path string) *os.File {
	file, err := os.Create(path)
	if err != nil {
		log.Fatal(err)
	}
	return file
}
