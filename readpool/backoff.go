package readpool

import "time"

// Report tells the pool that the worker took elapsed to read bytes from disk. After enough slow
// reads one worker fewer may run: the next to ask for a task is told to stop.
func (p *Pool) Report(worker int, bytes int64, elapsed time.Duration) {
	b := &p.settings.Backoff
	if !b.slow(bytes, elapsed) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.queues[worker].state != working {
		return
	}
	// One stall of the disk delays every worker's read, and should count once.
	now := p.settings.Now()
	if !p.lastSlow.IsZero() && now.Sub(p.lastSlow) < b.MinInterval {
		return
	}
	p.lastSlow = now
	if p.slowReads++; p.slowReads < b.MinEvents {
		return
	}
	p.slowReads = 0
	if fewer := min(p.allowed.Load(), p.running.Load()) - 1; int(fewer) >= max(b.MinConcurrency, 1) {
		p.allowed.Store(fewer)
	}
}

func (b *Backoff) slow(bytes int64, elapsed time.Duration) bool {
	return b.MinLatency > 0 && elapsed >= b.MinLatency &&
		float64(bytes) < float64(b.MaxThroughput)*elapsed.Seconds()
}
