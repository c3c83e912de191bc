package sparksql

import (
	"strings"

	"decant/engine/rel"
)

// zoneOf returns the zone that the arguments of rel.ToClock or rel.ToInstant name, or else the recipe's.
func (s *spark) zoneOf(args []string) string {
	if len(args) > 1 {
		return args[1]
	}
	return s.Text(s.Zone.String())
}

func (s *spark) toClock(_ rel.Call, args []string) string {
	return "from_utc_timestamp(" + args[0] + ", " + s.zoneOf(args) + ")"
}

// toInstant first tries the next day's offset, since Spark takes the earlier of two instants with one clock time.
func (s *spark) toInstant(_ rel.Call, args []string) string {
	const later = "to_utc_timestamp(@1 + INTERVAL 24 HOURS, @2) - INTERVAL 24 HOURS"
	return s.fill("if(from_utc_timestamp("+later+", @2) = @1, "+later+", to_utc_timestamp(@1, @2))", args[0], s.zoneOf(args))
}

// readInstant stops at a clock time that stands for two instants, since parsing has dropped the cell's offset.
func (s *spark) readInstant(call rel.Call, args []string) string {
	return s.let(args[0], func(clock string) string {
		instant := "to_utc_timestamp(" + clock + ", " + s.zoneOf(nil) + ")"
		twice := s.raise("cannot run on a cluster: it does not compute on ", text(clock), fault{
			reason: ", which the recipe's clocks show twice", hint: "leave timezone out, or run the recipe locally",
		})
		return "if(" + s.toInstant(call, []string{clock}) + " <> " + instant + ", " + twice + ", " + instant + ")"
	})
}

func (s *spark) atOffsetOf(_ rel.Call, args []string) string {
	const moved = "timestamp_micros(unix_micros(@1) + unix_micros(@2) - unix_micros(from_utc_timestamp(@2, @3)))"
	return s.fill(moved, args[0], args[1], s.zoneOf(nil))
}

func (s *spark) moveInstant(call rel.Call, args []string) string {
	sign := " + "
	if call.Name == rel.Earlier {
		sign = " - "
	}
	interval, _ := call.Args[1].(rel.Call)
	size := spanUnits[strings.TrimSuffix(strings.TrimPrefix(interval.Name, "to_"), "s")]
	if interval.Name == rel.Interval {
		size = s.spanOf(interval)
	}
	onCalendar := size.months != 0 || size.days != 0
	switch {
	case onCalendar == (size.micros != 0):
		return s.refuse("outside UTC, it moves an instant by whole days or by hours and less, one at a time")
	case onCalendar:
		return s.let(args[0], func(start string) string {
			moved := s.toInstant(call, []string{s.toClock(call, []string{start}) + sign + args[1]})
			return "if(" + start + sign + args[1] + " = " + start + ", " + start + ", " + moved + ")"
		})
	}
	return args[0] + sign + args[1]
}

func (s *spark) spellInstant(call rel.Call, args []string) string {
	return s.let(args[0], func(instant string) string {
		offset := func(secondsLater string) string {
			at := "timestamp_seconds(unix_seconds(" + instant + ") + " + secondsLater + ")"
			return "(unix_seconds(" + s.toClock(call, []string{at}) + ") - unix_seconds(" + at + "))"
		}
		return s.let(offset("-86400")+" - "+offset("86400"), func(back string) string {
			twice := back + " > 0 AND " + offset("-"+back) + " <> " + offset(back)
			suffix := s.fill("format_string('%s%02d:%02d', if(@1 < 0, '-', '+'), abs(@1) div 3600, abs(@1) % 3600 div 60)", offset("0"))
			return "concat(" + text(s.toClock(call, []string{instant})) + ", if(" + twice + ", " + suffix + ", ''))"
		})
	})
}
