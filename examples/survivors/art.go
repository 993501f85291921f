package main

import (
	"image"
	"image/color"
	"strings"
)

// Each colour of the palette has a letter, for the drawings below. The first is transparent in a sprite.
const letters = ".kwgGdDsryobcpPzZnf"

var palette = color.Palette{
	rgb(0x1d2b24), rgb(0x000000), rgb(0xffffff), // . ground, k black, w white
	rgb(0x22332a), rgb(0x35513a), rgb(0x4b5260), rgb(0xaab2bf), // g and G grass, d and D steel
	rgb(0xf2c39b), rgb(0xd9363e), rgb(0xffe14d), rgb(0xff8a1f), // s skin, r red, y yellow, o orange
	rgb(0x2f6fe0), rgb(0x8fe6ff), rgb(0x6b3fa0), rgb(0xa878e0), // b blue, c ice, p and P purple
	rgb(0x7dab55), rgb(0x4d6e3c), rgb(0x7a4a2b), rgb(0x3cf0a0), // z and Z green, n brown, f emerald
}

func rgb(c uint32) color.Color { return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 255} }

// ink returns the place in the palette of a letter.
func ink(letter byte) uint8 { return uint8(strings.IndexByte(letters, letter)) }

// images holds the assets. Each is drawn as rows of letters, with spaces between the rows.
var images = map[string]*image.Paletted{
	"hero": drawing(`....bb.... ...bbbb... ..bbybbb.. bbbbbbbbbb ..ssssss.. ..skssks.. ..swwwws..
		.bbwwwwbb. sbbbwwbbbs .bbbbbbbb. .bbyyyybb. .bbbbbbbb. ..nn..nn..`),
	"brute": drawing(`w..........w ww.rrrrrr.ww .wrrrrrrrrw. ..ryrrrryr.. ..rrrrrrrr.. .rrrwkkwrrr. rrrrrrrrrrrr
		rr.rrrrrr.rr rr.nnnnnn.rr ...nnnnnn... ...rr..rr... ..rrr..rrr..`),
	"zombie":   drawing(`..zzzz.. .zzzzzz. .zrzzrz. .zzzzzz. ..zkkz.. zZZZZZZz z.ZZZZ.z ..nnnn.. ..n..n.. .zz..zz.`),
	"skeleton": drawing(`.wwwww. wwwwwww wkkwkkw wwwwwww .wkwkw. ...D... DDwwwDD D.DDD.D ..w.w.. .ww.ww.`),
	"bat":      drawing(`P...p.p...P PP..ppp..PP PPPpypypPPP PPPPpppPPPP P.P..p..P.P`),
	"flail":    drawing(`D.D.D .ddd. DdddD .ddd. D.D.D`),
	"blade":    drawing(`....w.... ....wD... ....wD... .DDDdD... wwwdydwww ...DdDDD. ...Dw.... ...Dw.... ....w....`),
	"wand":     drawing(`.y. yoy .y. .n. .n. .n. .n. .n.`),
	"wisp":     drawing(`..ccc.. .cwwwc. cwwwwwc cwbwbwc cwwwwwc .cwwwc. ..ccc..`),
	"spark":    drawing(`c.c.c .cwc. cwwwc .cwc. c.c.c`),
	"fireball": drawing(`.ooo. oyyyo oywyo oyyyo .ooo.`),
	"gem":      drawing(`..f.. .fwf. fffff .fff. ..f..`),
	"potion":   drawing(`..n.. .DDD. .D.D. DrrrD DrwrD DrrrD .DDD.`),
	"grave":    drawing(`..ddd.. .ddddd. dddkddd ddkkkdd dddkddd dddkddd ddddddd GGGGGGG`),
	"tuft":     drawing(`..G.. G.G.G .GGG.`),
}

func drawing(text string) *image.Paletted {
	rows := strings.Fields(text)
	img := image.NewPaletted(image.Rect(0, 0, len(rows[0]), len(rows)), palette)
	for i, letter := range []byte(strings.Join(rows, "")) {
		img.Pix[i] = ink(letter)
	}
	return img
}
