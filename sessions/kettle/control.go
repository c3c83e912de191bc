package kettle

import "decant/engine/diag"

// This file holds the steps that steer or watch a run, and change no row.

func abort(s *step) {
	s.markRead("always_log_rows", "abort_with_error")
	s.stopUnless("max_rows", max(s.intSetting(s.get("row_threshold"), 0), 0))
	if message := s.get("message"); message != "" && !s.refused {
		last := &s.table.Steps[len(s.table.Steps)-1]
		*last = last.WithNote(s.name + ": " + message)
	}
	if s.get("abort_option") != "ABORT_WITH_ERROR" {
		s.note("the run fails and writes nothing, where Kettle may stop with no error")
	}
}

// stopUnless adds an assert step.
func (s *step) stopUnless(pairs ...any) {
	s.add("assert", pairs...)
	s.mayStop = true
}

func writeToLog(s *step) {
	s.markRead("displayHeader", "limitRows")
	s.note("passed over, since a recipe logs no rows")
}

func copyToResult(s *step) {
	s.note("no job takes its rows; another recipe can read a main table with the source recipe")
}

// setVariables passes its row on. Like Kettle, it fails at a second.
func setVariables(s *step) {
	s.markRead("use_formatting")
	s.stopUnless("max_rows", 1)
	s.note("no job takes its variables, %s; give their values to another recipe with --set", diag.List(s.ofEachField("variable_name")))
}

func blockUntilFinished(s *step) {
	s.note("passed over, since a recipe writes its outputs together at its end")
	s.literal = nil // A file that the rows name may be one that it waits for.
}
