package tlc2.overrides;

import io.espalier.kit.tlc.Memo;

/** TLC looks for a class of exactly this name each time it loads a model. */
public final class TLCOverrides implements ITLCOverrides {
    @Override
    public Class<?>[] get() {
        Memo.forget();
        return new Class<?>[] {Memo.class};
    }
}
