"""The commonest short words of the languages that share a script. Arabic uses the Persian forms of yeh and kaf."""

FUNCTION_WORDS = {
    "latin": {
        "af": "die en van is nie het in te dat ek jy vir op met wat om ook maar sal kan was hulle ons my baie "
        "hierdie word moet as aan",
        "ca": "de la que el i a en les els per un una no és amb del al com més però ho hi això aquest aquesta molt "
        "també si quan són dels ha",
        "cs": "a se na je to že v s z do o ale jsem pro jak tak by si co už nebo když jako jen také který které "
        "není byl bylo být ještě při jsou mi",
        "cy": "y yn a i o yr ar mae ei bod am ac wedi gyda ond hwn hon ddim fod eich sydd gan ydy roedd",
        "da": "og i at det er en til på som af for med ikke der den har jeg de et kan men så hvis hvad noget meget "
        "være skal fra eller også mig nu efter blev lidt nogen ud op",
        "de": "der die das und ist ich nicht ein eine zu den mit es auf für von sich auch dem aber wie wenn oder "
        "noch habe bei nur dass wird sind kann hat mir im man schon sie in was",
        "en": "the and to of a i is that it in for you with this have was but not are on be my they what can if "
        "would from there just has will your as at or so",
        "eo": "la kaj de en estas al mi ne por ke vi kun tio sed ĉi tiu estis kiel ankaŭ aŭ pri povas",
        "es": "de la que el en y a los se no un por con una es para las del lo pero como más me si al muy ya hay "
        "este esta tengo cuando también todo su está",
        "et": "ja on ei et see kui ka ma aga oli siis mis või nii ole seda oma kas ning veel mul kes nagu selle "
        "saab väga olla juba ainult",
        "eu": "eta da ez du bat ere dira baina edo izan hau dut egin behar zen bere oso dago duen ezin ditu zure nahi",
        "fi": "ja on ei että se oli mutta kun niin jos ole tai myös kuin ovat sen nyt olen vain voi tämä mitä "
        "sitten olla jo kanssa ihan en joka tämän vielä",
        "fr": "de la le et les des un une est que je pas pour en à il qui dans du ce sur ne vous avec mais au plus "
        "ai c j l d qu sont ou cette être",
        "gl": "de que a o e en non un unha para con os as por do da é se máis pero como no na ao xa moi tamén ou "
        "este cando hai",
        "hr": "i je u se da na za su ne a od to sam što ali kao ili s sa će bi ako samo koji nije biti može kako "
        "ima sve još već ovo treba koja",
        "hu": "a az és hogy nem is egy van de meg csak már ha ez volt mint még vagy el kell azt lehet nagyon akkor "
        "én most ezt minden nincs ki",
        "id": "yang dan di ini itu untuk dengan tidak ada dari saya ke bisa akan juga sudah atau pada kalau karena "
        "tapi saja anda dalam apa adalah harus yg gak dapat",
        "is": "og að í á er sem það ekki ég til með en um við af var fyrir þetta hann eru hefur eða svo ef frá þú vera",
        "it": "di che e il la è un per non in a una con ho del le si ma da come mi se sono anche della più questo "
        "ci al ha lo gli nel essere perché",
        "lt": "ir kad yra į su bet tai ar kaip iš ne aš o buvo jei tik dar nes taip labai apie jau kas gali kai "
        "arba nėra reikia būti man",
        "lv": "un ir ka ar uz no par bet es kas to arī vai lai nav ja tas kā bija var pie tā tikai jau man ļoti būt "
        "pēc šo tad",
        "ms": "yang dan di ini itu untuk dengan tidak ada dari saya ke boleh akan juga sudah atau pada kalau kerana "
        "tapi sahaja anda dalam apa ialah mesti tak nak sila",
        "nb": "og i å det er en til på som av for med ikke at den har jeg de et kan men så hvis hva noe mye være "
        "skal fra eller også meg nå etter ble litt noen ut opp",
        "nl": "de het een en van ik is dat in te niet op je voor met die zijn maar er ook als aan heb dan om nog "
        "wel naar bij kan deze wordt geen dit",
        "pl": "i w nie się na z to że do jest a o jak ale co po tak czy od za mi dla już jestem tylko przez może "
        "być mam lub są tym ten bardzo",
        "pt": "de que a o e em não um uma para com os as por do da é se mais mas como no na ao já muito também ou "
        "eu isso você tem foi está",
        "ro": "de și şi si în in la cu nu că ca a pe este o un să sa mai din pentru care se ce am dar sau sunt fost "
        "dacă acest foarte",
        "sk": "a sa na je to že v s z do o ale som pre ako tak by si čo už alebo keď aj len tiež ktorý ktoré nie "
        "bol bolo byť ešte pri sú mi",
        "sl": "in je v se da na za so ne pa z s to sem ki ali tudi kot bi če samo ni biti lahko kako še že od bo "
        "kaj zelo",
        "sq": "të e në dhe një i për me që është nuk se më nga por ka do si janë kjo ky duhet mund shumë",
        "sv": "och i att det är en till på som av för med inte den har jag de ett kan men så om vad något mycket "
        "vara ska från eller också mig nu efter när",
        "sw": "na ya wa kwa ni za katika la kuwa hii kama lakini cha au sana hiyo mimi huu kwenye tu hapa",
        "tl": "ang ng sa na mga ay at ko ako hindi ito para po lang naman yung mo kung may pa din siya ba",
        "tr": "bir ve bu da de için ile çok ama ne ben daha var gibi mi en o olarak yok sonra kadar her ya değil "
        "olan veya ise şu bana nasıl",
        "vi": "và của là có không được cho một các này trong với tôi những để người thì đã khi mình bạn cũng như mà "
        "rồi phải",
    },
    "cyrillic": {
        "be": "і у ў не на з што я да гэта як а але па для ад так ці калі быць ёсць таксама вельмі можа або яго",
        "bg": "и на да се в е не за от с че са по ще това като но си ли има съм може към много ако или който този "
        "трябва само",
        "kk": "және бұл мен бір үшін бар деп емес жоқ керек немесе осы да де ол болып өте бірақ туралы",
        "mk": "и на да се во е не за од со дека што по ќе ова како но си ли има сум може кон многу ако или кој овој "
        "треба само",
        "ru": "и в не на что я с по это как а но то у из за для так все если есть или от он был только уже можно к "
        "бы меня очень быть вы",
        "sr": "и је у се да на за су не а од то сам што али као или са ће би ако само који није бити може како има "
        "све још већ ово",
        "uk": "і в не на що я з по це як а але то у із за для так все якщо є або від він був тільки вже можна до та "
        "мене дуже бути ви",
    },
    "arabic": {
        "ar": "فی من على أن إلى عن مع هذا هذه التی الذی لا ما کان هو أو او ان الى کل لم قد هل یا انا بعد ذلک یمکن غیر",
        "fa": "و در به از که این را با است برای آن یک من هم می تا ما شده بود کنید اگر یا شود هست باید نیست های",
        "ur": "کے میں کی ہے اور سے کو کا نے کہ پر یہ ہیں نہیں بھی ایک ہو آپ کر تو",
    },
    "devanagari": {
        "hi": "है के में की और से का को नहीं यह पर हैं कि एक भी लिए मैं आप हो था",
        "mr": "आहे आणि या हे नाही मी तर पण व एक ते आहेत काय साठी करा हा ही किंवा",
        "ne": "छ र को मा यो पनि हो छन् गर्न लागि भएको छैन म एक तर वा",
    },
}
