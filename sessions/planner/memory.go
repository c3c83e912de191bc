package planner

import "github.com/KimMachineGun/automemlimit/memlimit"

// DefaultMemory returns a limit that suits a shared server: a quarter of the
// machine's memory, at most 4 GB, and at most half of what a container allows.
func DefaultMemory() int64 {
	limit := uint64(4 << 30)
	if machine, err := memlimit.FromSystem(); err == nil {
		limit = min(limit, machine/4)
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, container/2)
	}
	return int64(limit)
}
