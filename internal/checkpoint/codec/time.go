package codec

// A time.Time marshals its offset from UTC and forgets its zone, so that after
// loading it would miss the next change to summer time. This file appends the zone
// to those bytes wherever they would not give it back.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"
)

var timeType = reflect.TypeFor[time.Time]()

// A zoneKind says how to find a zone by its name. The numbers are part of the format.
type zoneKind uint8

const (
	zoneImplied  zoneKind = iota // UTC, the machine's zone, or a bare offset: nothing is stored
	zoneFixed                    // time.FixedZone
	zoneDatabase                 // time.LoadLocation
)

// fixedPrefix begins the text form of a zoneFixed.
const fixedPrefix = "="

// errZone marks a time that was read with its offset, because its zone is not at hand.
var errZone = errors.New("time zone")

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

// hasRules reports whether t's zone ever changes its offset or its abbreviation.
func hasRules(t time.Time) bool {
	start, end := t.ZoneBounds()
	return !start.IsZero() || !end.IsZero()
}

func zoneOf(t time.Time) (zoneKind, string) {
	loc := t.Location()
	if loc == time.UTC || loc == time.Local {
		return zoneImplied, ""
	}
	switch abbreviation, offset := t.Zone(); {
	case abbreviation != loc.String() || hasRules(t):
		return zoneDatabase, loc.String()
	case abbreviation == "" && offset != offsetOf(t.Local()):
		// A bare offset that equals the machine's would be read as the machine's zone.
		return zoneImplied, ""
	}
	return zoneFixed, loc.String()
}

// appendZone appends t's zone to its marshaled bytes. Unless whole is set it does so
// only for a zone with rules: any other gives the same arithmetic as its offset,
// and is left out of the hash.
func appendZone(data []byte, t time.Time, whole bool) []byte {
	if kind, name := zoneOf(t); kind != zoneImplied && (whole || hasRules(t)) {
		return append(append(data, byte(kind)), name...)
	}
	return data
}

// splitZone parts the bytes that package time wrote from those of appendZone.
func splitZone(data []byte) (own, zone []byte) {
	size := 15
	if len(data) > 0 && data[0] == 2 {
		size++ // this version of the encoding adds the seconds of the offset
	}
	size = min(size, len(data))
	return data[:size], data[size:]
}

func unmarshalTime(t *time.Time, data []byte) error {
	own, zone := splitZone(data)
	if err := t.UnmarshalBinary(own); err != nil {
		return err
	}
	if len(own) == 16 && int8(own[15]) < 0 {
		// Package time writes these seconds with a sign, and reads them without.
		offset := 60*int(int16(binary.BigEndian.Uint16(own[13:]))) + int(int8(own[15]))
		if *t = t.Local(); offsetOf(*t) != offset {
			*t = t.In(time.FixedZone("", offset))
		}
	}
	if len(zone) == 0 {
		return nil
	}
	return setZone(t, zoneKind(zone[0]), string(zone[1:]), true)
}

// zones holds each zone that has been loaded, by name, since loading one reads a file.
var zones sync.Map

// setZone moves t to a zone. If offsetKnown is set, the zone must agree with t's offset.
func setZone(t *time.Time, kind zoneKind, name string, offsetKnown bool) error {
	if kind == zoneFixed {
		*t = t.In(time.FixedZone(name, offsetOf(*t)))
		return nil
	} else if kind != zoneDatabase {
		return fmt.Errorf("unknown kind of time zone %d", kind)
	}
	known, ok := zones.Load(name)
	if !ok {
		loc, err := time.LoadLocation(name)
		if err != nil {
			return fmt.Errorf("the %w %.80q is unknown here: check its name, or import time/tzdata", errZone, name)
		}
		known, _ = zones.LoadOrStore(name, loc)
	}
	moved := t.In(known.(*time.Location))
	if offsetKnown && offsetOf(moved) != offsetOf(*t) {
		return fmt.Errorf("the %w %q has another offset here: %s is %s", errZone, name, t.Format(time.RFC3339), moved.Format(time.RFC3339))
	}
	*t = moved
	return nil
}

// appendZoneText appends t's zone to its text form, in brackets.
func appendZoneText(text []byte, t time.Time) []byte {
	if stamp, ok := bytes.CutSuffix(text, []byte("Z")); ok && t.Location() != time.UTC {
		text = append(stamp, "+00:00"...) // Z would read back as UTC
	}
	switch kind, name := zoneOf(t); kind {
	case zoneFixed:
		return fmt.Appendf(text, "[%s%s]", fixedPrefix, name)
	case zoneDatabase:
		return fmt.Appendf(text, "[%s]", name)
	}
	return text
}

// parseStamp reads RFC 3339, also with a space for the T or an offset without its colon,
// as Python and databases write it.
func parseStamp(t *time.Time, stamp string) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"} {
		if parsed, err := time.Parse(layout, strings.Replace(stamp, " ", "T", 1)); err == nil {
			*t = parsed
			return nil
		}
	}
	return fmt.Errorf(`parsing time %.60q: write it with its offset, as in "2025-03-01T12:00:00+01:00"`, stamp)
}

func parseTime(t *time.Time, text string) error {
	stamp, zone, zoned := strings.Cut(text, "[")
	zone, closed := strings.CutSuffix(zone, "]")
	if zoned && !closed {
		stamp = text
	}
	if err := parseStamp(t, stamp); err != nil || !zoned {
		return err
	}
	if name, fixed := strings.CutPrefix(zone, fixedPrefix); fixed {
		return setZone(t, zoneFixed, name, true)
	}
	return setZone(t, zoneDatabase, zone, !strings.HasSuffix(stamp, "Z"))
}
