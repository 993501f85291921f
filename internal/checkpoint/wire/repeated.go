package wire

// A text that many values repeat is written in full only once in a section. It is a count:
// 0 for the empty text, and otherwise its number among the section's repeated texts, from 1.
// If that is one more than there have been, the text follows.

// Repeated writes s, or only its number if the section has had it.
func (w *Writer) Repeated(s string) {
	number, known := w.repeated[s]
	if known || s == "" {
		w.Count(number)
		return
	}
	if w.repeated == nil {
		w.repeated = map[string]int{}
	}
	w.repeated[s] = len(w.repeated) + 1
	w.Count(len(w.repeated))
	w.Text(s)
}

// Forget has Repeated go on as at the start of a section.
func (w *Writer) Forget() { clear(w.repeated) }

// Repeated reads what Writer.Repeated wrote. It returns the same pointer for each
// repetition, and nil for the empty text or after an error.
func (r *Reader) Repeated() *string {
	number, ok := r.Index(len(r.repeated)+2, "repeated text")
	if ok && number > len(r.repeated) {
		r.repeated = append(r.repeated, new(r.Text()))
	}
	if number == 0 || r.err != nil {
		return nil
	}
	return r.repeated[number-1]
}

// Within has parse read text, which came from the present section. It must take exactly
// those bytes. A failure is left in r.
func (r *Reader) Within(text string, parse func(*Reader)) {
	inner := &Reader{rest: []byte(text), last: true, tag: r.tag, Version: r.Version}
	if parse(inner); len(inner.rest) > 0 {
		inner.Corrupt("a repeated text in section %s has bytes left over", r.tag)
	}
	r.Fail(inner.err)
}
