package render

import (
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// sprigs are the functions that Helm starts from. A stand-in calls them for whatever is not random.
var sprigs = sync.OnceValue(sprig.TxtFuncMap)

// The two renderings' times differ in every field of a date. One is in the past and
// one in the future, so a template that asks whether a date has passed gives both answers.
var (
	firstTime  = time.Date(2021, time.February, 3, 4, 5, 6, 111111111, time.UTC)
	secondTime = time.Date(2078, time.November, 24, 17, 38, 49, 888888888, time.UTC)
)

func (s *standIns) clockFunctions() template.FuncMap {
	dateInZone := func(layout string, date any, zone string) string {
		return sprigs()["dateInZone"].(func(string, any, string) string)(layout, s.timeOf(date), zone)
	}
	return template.FuncMap{
		"now":            s.now,
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "Local") },
		"dateInZone":     dateInZone,
		"date_in_zone":   dateInZone,
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "Local") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
		"ago":            func(date any) string { return s.now().Sub(s.timeOf(date)).Round(time.Second).String() },
		"durationRound":  s.durationRound,
	}
}

func (s *standIns) now() time.Time {
	s.calls++
	return either(s, firstTime, secondTime).Local()
}

// timeOf reads a date as sprig does. It takes whatever it does not know for the present, such as a string or a number from a values file.
func (s *standIns) timeOf(date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case int64:
		return time.Unix(date, 0)
	case int:
		return time.Unix(int64(date), 0)
	}
	return s.now()
}

func (s *standIns) durationRound(duration any) string {
	if since, isTime := duration.(time.Time); isTime {
		duration = int64(s.now().Sub(since))
	}
	return sprigs()["durationRound"].(func(any) string)(duration)
}
