package pack

import (
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree/internal/storage/codec"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/parse"
)

// compressorOf returns the general-purpose one of a column's codecs. Those that prepare values for
// it, such as Delta, are left out. Readers take the codec from each frame, so any will do.
func compressorOf(codecs []parse.Engine, usual frame.Method) frame.Method {
	for _, c := range codecs {
		switch strings.ToUpper(c.Name) {
		case "ZSTD":
			level, _ := strconv.Atoi(parse.FormatList(c.Args)) // 0 stands for the default
			return zstdCompressors[zstd.EncoderLevelFromZstd(level)]
		case "LZ4", "LZ4HC":
			return frame.LZ4
		case "NONE":
			return frame.None
		}
	}
	return usual
}

// defaultCompressor reads the setting default_compression_codec, such as "Delta, ZSTD(3)".
func defaultCompressor(text string) frame.Method {
	var codecs []parse.Engine
	list, _ := parse.Expression("tuple(" + text + ")") // ClickHouse refuses what is no list
	for _, e := range parse.Children(list) {
		if call, ok := e.(*parse.Call); ok {
			codecs = append(codecs, parse.Engine{Name: call.Name, Args: call.Args})
		} else {
			codecs = append(codecs, parse.Engine{Name: parse.Format(e)})
		}
	}
	return compressorOf(codecs, frame.LZ4)
}

var zstdCompressors = map[zstd.EncoderLevel]frame.Method{
	zstd.SpeedFastest:           zstdAt(zstd.SpeedFastest),
	zstd.SpeedDefault:           zstdAt(zstd.SpeedDefault),
	zstd.SpeedBetterCompression: zstdAt(zstd.SpeedBetterCompression),
	zstd.SpeedBestCompression:   zstdAt(zstd.SpeedBetterCompression), // the best is many times slower
}

func zstdAt(level zstd.EncoderLevel) frame.Method {
	encoder := sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderCRC(false), zstd.WithWindowSize(mostFrame)) // all are valid
		return e
	})
	return func(data []byte) ([]byte, codec.Method) { return encoder().EncodeAll(data, nil), codec.ZSTD }
}
