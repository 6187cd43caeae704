package reconcile

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// An object that has left its group is deleted by the cleanup, a resource that comes after every group and release.
// So what replaces the object is ready first, and a failed apply deletes nothing.

// leave returns the records of the objects that a group no longer declares, and passes them to the cleanup.
func (s *Session) leave(group string, records Records) Records {
	departed := maps.Clone(records)
	for _, o := range s.file.Groups[group] {
		delete(departed, o.Key)
	}
	maps.DeleteFunc(departed, func(_ string, record Record) bool { return !record.exists() })
	for key, record := range departed {
		record.Unfinished = ""
		departed[key] = record
	}
	s.PassOn(departed)
	return departed
}

// PassOn gives records to the cleanup.
func (s *Session) PassOn(records Records) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.Copy(s.leaving, records)
}

// settleLeaving takes back from the cleanup what a refresh found to be gone.
func (s *Session) settleLeaving(departed, refreshed Records) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for key := range departed {
		if !refreshed[key].exists() {
			delete(s.leaving, key)
		}
	}
}

// Leaving returns the cleanup's own records, with those that groups have passed to it.
func (s *Session) Leaving(own Records) Records {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	all := Records{}
	// A group's record knows more than the inventory's entry, so it comes later.
	maps.Copy(all, s.unlisted)
	maps.Copy(all, own)
	maps.Copy(all, s.leaving)
	return all
}

// Doomed returns the records of the objects that a cleanup would delete or let go now.
func (s *Session) Doomed(ctx context.Context, candidates Records) (Records, []Failure) {
	if len(candidates) == 0 || !s.CanConnect() {
		return candidates, nil
	}
	client, err := s.reach(ctx, readPatience)
	if err != nil {
		return candidates, []Failure{{Err: err}}
	}
	doomed := Records{}
	for _, target := range s.targets(ctx, client, candidates) {
		doomed[target.key] = target.record
	}
	return doomed, nil
}

// Pending is the status of a cleanup.
func Pending(doomed Records) string {
	if len(doomed) == 0 {
		return Ready
	}
	var lines []string
	for key, record := range doomed {
		if record.Note == "" {
			lines = append(lines, "to delete: "+key)
		} else {
			lines = append(lines, "to let go: "+key)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// Sweep deletes what has left the stack, and returns what it could not.
func (s *Session) Sweep(ctx context.Context, own Records, destroying bool) (Records, []Failure) {
	s.mutex.Lock()
	s.swept = true
	// The cleanup also goes with the last group, and that is no destroy.
	s.destroying = destroying && !s.file.IsEmpty()
	s.mutex.Unlock()
	return s.deleteAll(ctx, s.Leaving(own), false)
}

// losesServer reports whether a release that came before these objects is leaving too. Terraform removes it ahead of
// the cleanup.
func (s *Session) losesServer(records Records) bool {
	for _, record := range records {
		isLeaving := func(address string) bool { return !slices.Contains(s.file.AllServers, address) }
		if slices.ContainsFunc(record.Servers, isLeaving) {
			return true
		}
	}
	return false
}

// Destroy deletes a group that Terraform is destroying, or that the stack no longer has. It returns what is left.
func (s *Session) Destroy(ctx context.Context, group string, prior State) (State, []Failure) {
	_, isDeclared := s.file.Groups[group]
	s.mutex.Lock()
	s.destroying = s.destroying || isDeclared
	leavesToCleanup := !s.destroying && !s.swept && !s.file.IsEmpty()
	s.mutex.Unlock()
	records := Records{}
	for key, record := range prior.Records {
		if o := s.objects[key]; o != nil {
			record.Keep = o.Keep
		}
		records[key] = record
	}
	if leavesToCleanup && !s.losesServer(records) {
		s.leave(group, records)
		return State{}, nil
	}
	left, failures := s.deleteAll(ctx, records, leavesToCleanup)
	if leavesToCleanup && failures == nil {
		s.leave(group, left)
	}
	views := maps.Clone(prior.Views)
	maps.DeleteFunc(views, func(key, _ string) bool { return !left[key].exists() })
	return State{Views: views, Records: left}, failures
}
