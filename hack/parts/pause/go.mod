module boatyard.io/boatyard/hack/parts/pause

go 1.26.8
