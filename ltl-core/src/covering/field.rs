//! Arithmetic in a finite field. An element's digits in base `prime` are a polynomial's
//! coefficients.

pub(super) struct Field {
    pub order: usize,
    prime: usize,
    /// The powers of a generator, and their inverse table.
    powers: Vec<usize>,
    logs: Vec<usize>,
}

impl Field {
    /// The fields whose orders multiply to `n`, one for each prime factor.
    pub fn factors(mut n: usize) -> Vec<Self> {
        let mut fields = Vec::new();
        while let Some(prime) = (2..=n).find(|&divisor| n.is_multiple_of(divisor)) {
            let mut order = 1;
            while n.is_multiple_of(prime) {
                (n, order) = (n / prime, order * prime);
            }
            fields.extend((1..order).find_map(|wrapped| Self::generated(prime, order, wrapped)));
        }
        fields
    }

    /// The field in which `x^degree` is `wrapped`, if the powers of `x` then reach every element.
    fn generated(prime: usize, order: usize, wrapped: usize) -> Option<Self> {
        let mut field = Self { order, prime, powers: Vec::new(), logs: vec![0; order] };
        let mut power = 1;
        for log in 0..order - 1 {
            if log > 0 && power <= 1 {
                return None;
            }
            field.powers.push(power);
            field.logs[power] = log;
            let (carry, shifted) = (power * prime / order, power * prime % order);
            power = (0..carry).fold(shifted, |sum, _| field.add(sum, wrapped));
        }
        (power == 1).then_some(field)
    }

    pub fn add(&self, mut a: usize, mut b: usize) -> usize {
        let (mut sum, mut place) = (0, 1);
        while place < self.order {
            sum += (a + b) % self.prime * place;
            (a, b, place) = (a / self.prime, b / self.prime, place * self.prime);
        }
        sum
    }

    pub fn multiply(&self, a: usize, b: usize) -> usize {
        if a == 0 || b == 0 {
            0
        } else {
            self.powers[(self.logs[a] + self.logs[b]) % (self.order - 1)]
        }
    }
}
