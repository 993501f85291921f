package checkpoint_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // for machines without it

	"github.com/colonnade-ecs/colonnade/ecs"
)

type Calendar struct {
	Now  time.Time
	Days map[time.Time][]time.Time
}

func zone(t testing.TB, name string) *time.Location {
	loc, err := time.LoadLocation(name)
	must(t, err)
	return loc
}

func berlinNoon(t testing.TB) time.Time {
	return time.Date(2025, 3, 1, 12, 0, 0, 0, zone(t, "Europe/Berlin"))
}

func calendarWorld(now time.Time) *ecs.World {
	w := ecs.NewWorld()
	ecs.WriteResource[Calendar](w).Now = now
	return w
}

// future shows all that a time's zone decides.
func future(at time.Time) string {
	return fmt.Sprint(at.Location(), at.Format(" MST -07:00:00 "), at.AddDate(0, 1, 0).UTC(), at.AddDate(0, 7, 0))
}

func TestTimeKeepsItsZone(t *testing.T) {
	noon := berlinNoon(t)
	if got := noon.AddDate(0, 1, 0).UTC().Hour(); got != 10 {
		t.Fatalf("a month on, noon in Berlin is at %d UTC", got)
	}
	_, localOffset := noon.Local().Zone()
	for name, at := range map[string]time.Time{
		"summer time":          noon,
		"at offset 0":          noon.In(zone(t, "Europe/London")),
		"no rules":             noon.In(zone(t, "Etc/GMT+5")),
		"UTC":                  noon.UTC(),
		"local":                noon.Local(),
		"fixed":                noon.In(time.FixedZone("ship's [time]", 7200)),
		"bare offset":          noon.In(time.FixedZone("", 3*3600+60)),
		"the machine's offset": noon.In(time.FixedZone("", localOffset)),
		"seconds west":         noon.In(time.FixedZone("", -3*3600-2)),
		"before time zones":    time.Date(1883, 6, 1, 12, 0, 0, 0, zone(t, "America/New_York")),
	} {
		t.Run(name, func(t *testing.T) {
			eachRoute(t, func(t *testing.T, via route) {
				from, e := worldWith(Calendar{Days: map[time.Time][]time.Time{at: {at}}})
				ecs.WriteResource[Calendar](from).Now = at
				w, _ := worldWith(Calendar{})
				now := &ecs.ReadResource[Calendar](w).Now
				must(t, via(t, from)(w))
				wantSame(t, from, w)
				for day, list := range ecs.ComponentOf[Calendar](w).Get(e).Days {
					for _, got := range []time.Time{*now, day, list[0]} {
						if future(got) != future(at) {
							t.Errorf("got %s, want %s", future(got), future(at))
						}
					}
				}
			})
		})
	}
}

func TestHashCoversAZoneOnlyIfItHasRules(t *testing.T) {
	noon := berlinNoon(t)
	bare := calendarWorld(noon.In(time.FixedZone("", 3600)))
	wantSame(t, bare, calendarWorld(noon.In(time.FixedZone("CET", 3600))))
	wantDiff(t, calendarWorld(noon), calendarWorld(noon.In(zone(t, "Africa/Lagos"))),
		pkg+`Calendar.Now: "2025-03-01T12:00:00+01:00[Europe/Berlin]" != "2025-03-01T12:00:00+01:00[Africa/Lagos]"`)
	if hash := bare.Hash(); hash != bareOffsetHash || hash == calendarWorld(noon).Hash() {
		t.Errorf("the hash is %#x", hash)
	}
}

// bareOffsetHash is what the first release gives.
const bareOffsetHash uint64 = 0x533574d5c118e5c0

func TestTimesAsOtherProgramsWriteThem(t *testing.T) {
	w := calendarWorld(time.Time{})
	for _, text := range []string{"2025-03-01 12:00:00+01:00", "2025-03-01T12:00:00.000+0100", "2025-03-01 12:00:00+01", "2025-03-01T11:00:00+00:00"} {
		must(t, w.ImportJSON(strings.NewReader(`{"entities": [], "resources": {"Calendar": {"Now": "`+text+`"}}}`)))
		if again := exported(t, w); !ecs.ReadResource[Calendar](w).Now.Equal(berlinNoon(t)) || !bytes.Contains(again, []byte(`"Now": "2025-03-01T`)) {
			t.Errorf("%s is exported as %s", text, again)
		}
	}
}

func TestZoneThatThisMachineLacksIsALoss(t *testing.T) {
	w := calendarWorld(time.Time{})
	scene := func(text string, options ...ecs.LoadOption) error {
		return w.ImportJSON(strings.NewReader(`{"entities": [], "resources": {"Calendar": {"Now": "`+text+`"}}}`), options...)
	}
	wantError(t, scene("2025-03-01T12:00:00+01:00[Europe/Berlni]"), ecs.ErrDataLoss, `zone "Europe/Berlni" is unknown here`)
	wantError(t, scene("2025-07-01T12:00:00+01:00[Europe/Berlin]"), ecs.ErrDataLoss, "has another offset here")
	wantError(t, scene("2025-03-01T12:00:00"), ecs.ErrCorrupt, "with its offset")
	wantError(t, scene("2025-03-01T12:00:00Z[Europe/Berlin"), ecs.ErrCorrupt, "parsing time")
	wantError(t, scene("noon[Europe/Berlin]"), ecs.ErrCorrupt, "parsing time")
	for _, text := range []string{"2025-03-01T11:00:00Z[Europe/Berlin]", "2025-03-01T12:00:00+01:00[Europe/Berlni]"} {
		if must(t, scene(text, ecs.AllowDataLoss())); ecs.ReadResource[Calendar](w).Now.Format(time.RFC3339) != "2025-03-01T12:00:00+01:00" {
			t.Errorf("%s was read as %v", text, ecs.ReadResource[Calendar](w).Now)
		}
	}

	// The least that a zone file can hold: one offset, of an hour, called MTC.
	data := append([]byte("TZif"), make([]byte, 32)...)
	mars, err := time.LoadLocationFromTZData("Mars/Gale", append(data, "\x00\x00\x00\x01\x00\x00\x00\x04\x00\x00\x0e\x10\x00\x00MTC\x00"...))
	must(t, err)
	file := saved(t, calendarWorld(berlinNoon(t).In(mars)))
	wantError(t, w.Load(bytes.NewReader(file)), ecs.ErrDataLoss, "Calendar.Now: the time zone \"Mars/Gale\" is unknown")
	if must(t, w.Load(bytes.NewReader(file), ecs.AllowDataLoss())); !ecs.ReadResource[Calendar](w).Now.Equal(berlinNoon(t)) {
		t.Error("the instant was lost with the zone")
	}
}
