package codec

// A scene keeps values that refer to its own members, whose handles differ from instance
// to instance. So it holds a stand-in for each: the member's number, from 1, as the slot,
// and generation 0, which no living entity has. Spawning then needs no table of handles.

// Members is the entities of one instance of a scene, in order.
type Members struct {
	first Ref
	n     int
}

// MembersOf returns the Members for a list. E is the Compiler's Entity.
func MembersOf[E any](entities []E) Members { return Members{RefOf(entities), len(entities)} }

// fill replaces the entity of type t at dst, if it is a stand-in.
func (m Members) fill(t *Type, dst Ref) {
	if i := t.bits(dst) - 1; i < uint64(m.n) {
		t.setBits(dst, t.bits(t.Index(m.first, int(i))))
	}
}

// A Templater prepares values for a scene.
type Templater struct {
	walker
	marked bool // the present value has got a stand-in
}

// NewTemplater returns a Templater that calls member with the bits of each entity. That
// returns the index of the member, or else -1 and whether the handle may stay. One that
// may not is moved to a slot that no world has, so it is dead, and still equal only to itself.
func NewTemplater(member func(bits uint64) (index int, stays bool)) *Templater {
	const beyondAllSlots = 1 << 31
	p := new(Templater)
	p.wants, p.writes = isEntity, true
	p.visit = func(t *Type, at Ref) error {
		bits := t.bits(at)
		if i, stays := member(bits); i >= 0 {
			bits, p.marked = uint64(i+1), true
		} else if bits != 0 && (!stays || bits>>32 == 0) {
			bits |= beyondAllSlots
		}
		t.setBits(at, bits)
		return nil
	}
	return p
}

// Prepare detaches the value at dst, and puts stand-ins in it. It reports whether a copy
// of the result needs [Type.Instantiate], or assignment is enough.
func (p *Templater) Prepare(t *Type, dst Ref) (varies bool, err error) {
	if err = t.Detach(dst, 1); err == nil {
		p.marked = false
		err = p.walk(t, dst, 1, 0)
	}
	return t.deep || p.marked, err
}

// Instantiate gives a value that was copied from a prepared one slices and maps of its
// own, and members in place of its stand-ins. Only a marshaler can fail.
func (t *Type) Instantiate(dst Ref, members Members) error {
	return t.detach(dst, 1, &copying{keep: keepShared, members: members})
}
